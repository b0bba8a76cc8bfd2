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
  const hooks = program
    .command("hooks")
    .description("Run the check on every commit, merge and push, and show what a commit makes untrue")
    .helpCommand(false);
  define(
    "install",
    "Add the git hooks, beside any that are there",
    "hooks install",
    () => import("../commands/hooks-install.ts"),
    hooks,
  )
    .option("--block", "in this clone, stop a commit that makes a document untrue")
    .option("--no-block", "in this clone, only warn of it, whatever fieldwork.yaml says");
  define(
    "uninstall",
    "Remove the git hooks, and put back what was there",
    "hooks uninstall",
    () => import("../commands/hooks-uninstall.ts"),
    hooks,
  );
  define(
    "run <hook> [args...]",
    "Check every workspace for pre-commit, pre-merge-commit or pre-push",
    "hooks run pre-commit",
    () => import("../commands/hooks-run.ts"),
    hooks,
  );
}
