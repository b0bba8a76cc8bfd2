import type { Command } from "commander";
import type { Define } from "../program.ts";
import { at, repeated, wholeNumber } from "./options.ts";

export function defineReading(program: Command, define: Define): void {
  program.commandsGroup("Read the field:");
  define(
    "show <ref>",
    "Show one chunk, by its id, path or name",
    "show adr/0015-dns-infrastructure",
    () => import("../commands/show.ts"),
  ).addOption(at());
  define(
    "scope [ref...]",
    "List the chunks placed on all of these scopes",
    "scope adr core/question --not adr/0002-hosting",
    () => import("../commands/scope.ts"),
  )
    .option("--not <ref>", "leave out the chunks placed on this scope", repeated)
    .option("--deep", "include the members of members")
    .option("--limit <n>", "show at most this many (default: 50, or all with --json)", wholeNumber)
    .option("--offset <n>", "skip this many first", wholeNumber)
    .addOption(at());
  define(
    "search <text...>",
    "Find the chunks that hold all of these words",
    "search internal dns",
    () => import("../commands/search.ts"),
  )
    .option("--limit <n>", "show at most this many", wholeNumber, 20)
    .addOption(at());
  define(
    "log [ref]",
    "Show who changed a chunk, a field or a run, and why",
    "log adr/0015-dns-infrastructure",
    () => import("../commands/log.ts"),
  )
    .option("--limit <n>", "show at most this many changes", wholeNumber, 30)
    .addOption(at());
  define("tensions", "List the open tensions", "tensions --at last", () => import("../commands/tensions.ts")).addOption(
    at(),
  );
  define(
    "diff [a] [b]",
    "Compare runs, dispatches, revisions or the working tree (.)",
    "diff main last --scope adr",
    () => import("../commands/diff.ts"),
  )
    .option("--stat", "count the changes")
    .option("--scope <ref>", "only what lies in this scope", repeated);
}
