import { type Command, Option } from "commander";
import type { Define } from "../program.ts";
import { repeated } from "./options.ts";

export function defineSharing(program: Command, define: Define): void {
  program.commandsGroup("Check and share:");
  define(
    "pr <run>",
    "Push a run or a dispatch, and open a pull request for it",
    "pr last --draft",
    () => import("../commands/pr.ts"),
  )
    .option("--remote <remote>", "default: the one that `git push` would take")
    .option("--base <branch>", "the branch to merge into (default: the current one, or the remote's default)")
    .option("--draft", "open it as a draft")
    .option("-y, --yes", "push it even with uncommitted notes or another branch's commits");
  define(
    "sync [remote]",
    "Exchange runs and the ledger with a remote",
    "sync origin",
    () => import("../commands/sync.ts"),
  )
    .option(
      "--include <run>",
      "push this run even if it carries uncommitted notes, or commits that the remote lacks",
      repeated,
    )
    .option("--transcripts", "also push what agents said to each other, off the record included")
    .option("--accept-rewrite", "go on although the remote's history was replaced");
  define(
    "prune",
    "Remove the branches of finished runs, and keep their commits",
    "prune --dry-run",
    () => import("../commands/prune.ts"),
  ).option("-n, --dry-run", "only say what would be removed");
  define(
    "doctor",
    "Diagnose this clone, and preview the repairs",
    "doctor --fix",
    () => import("../commands/doctor.ts"),
  ).option("--fix", "make the repairs");
  define(
    "uninstall",
    "Remove Fieldwork's hooks, settings, refs and caches; keep the notes",
    "uninstall --dry-run",
    () => import("../commands/uninstall.ts"),
  )
    .addOption(new Option("-n, --dry-run", "only say what would be removed").conflicts("yes"))
    .option("-y, --yes", "do not ask");
}
