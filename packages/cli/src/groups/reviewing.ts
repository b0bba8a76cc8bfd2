import type { Command } from "commander";
import type { Define } from "../program.ts";
import { mine, theirs } from "./options.ts";

export function defineReviewing(program: Command, define: Define): void {
  program.commandsGroup("Manage runs:");
  define("runs", "List the runs, newest first", "runs", () => import("../commands/runs.ts"));
  define(
    "reject <run>",
    "Turn a run or a dispatch down, for good",
    'reject last --why "Both are drafts"',
    () => import("../commands/reject.ts"),
  ).option("--why <reason>", "keep the reason in the ledger");
  define(
    "revert <run>",
    "Take an accepted run or dispatch out again, with a new commit",
    "revert last",
    () => import("../commands/revert.ts"),
  )
    .addOption(mine())
    .addOption(theirs());
  define(
    "thresholds",
    "Show how your reviews have moved each field's thresholds",
    "thresholds",
    () => import("../commands/thresholds.ts"),
  );
  define(
    "compare [a] [b]",
    "Say whether two statements contradict each other",
    'compare "Logs are kept for 30 days." "We retain logs for a year."',
    () => import("../commands/compare.ts"),
  ).option("--jsonl", "read {a, b} lines from standard input, and print a line for each");
}
