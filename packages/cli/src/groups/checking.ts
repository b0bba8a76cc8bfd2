import { type Command, Option } from "commander";
import type { Define } from "../program.ts";
import { at, noCommit } from "./options.ts";

export function defineChecking(program: Command, define: Define): void {
  program.commandsGroup("Check and share:");
  define(
    "check",
    "Validate the files, their placements and their specs",
    "check --staged",
    () => import("../commands/check.ts"),
  )
    .addOption(new Option("--staged", "only what the next commit would break").conflicts(["range", "at", "fix"]))
    .addOption(new Option("--range <a..b>", "only what these commits break").conflicts(["at", "fix"]))
    .addOption(new Option("--fix", "mend references to notes that were moved or deleted by hand").conflicts("at"))
    .addOption(at())
    .addOption(noCommit());
}
