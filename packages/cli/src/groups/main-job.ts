import { type Command, Option } from "commander";
import { FIRST_STEPS } from "../help.ts";
import type { Define } from "../program.ts";
import { mine, noCommit, repeated, theirs, withRunOptions } from "./options.ts";

export function defineMainJob(program: Command, define: Define): void {
  program.commandsGroup(FIRST_STEPS);
  define(
    "drift [path...]",
    "Find what the docs say that no longer holds",
    "drift --fix",
    () => import("../commands/drift.ts"),
  )
    .addOption(new Option("--fix", "put the fixes on a new branch, one commit each").conflicts("format"))
    .addOption(
      new Option("--apply", "make the fixes in your files, and stage those lines").conflicts(["fix", "format"]),
    )
    .addOption(new Option("--staged", "only what the next commit would leave behind").conflicts("range"))
    .option("--range <a..b>", "only what these commits left behind")
    .addOption(
      new Option("--format <format>", "text, a SARIF log, or annotations for GitHub Actions")
        .choices(["text", "sarif", "github"])
        .conflicts("fix"),
    );
  define(
    "review [run]",
    "Show what a run proposes (default: the last one)",
    "review last",
    () => import("../commands/review.ts"),
  )
    .addOption(new Option("--format <format>", "text or markdown").choices(["text", "markdown"]).default("text"))
    .addOption(new Option("--markdown", "the same as --format markdown").implies({ format: "markdown" }))
    .option("--html [file]", "write it as one self-contained page (default: review-<run>.html, or the pipe)");
  define(
    "accept <run>",
    "Bring a run, or one dispatch, into the current branch",
    "accept last",
    () => import("../commands/accept.ts"),
  )
    .option("--without <findings>", "leave these findings out, by their numbers in the review: 3,7", repeated)
    .option("-i, --interactive", "keep or drop each finding in turn")
    .option("--attended", "a person has decided this, though there is no terminal")
    .addOption(mine())
    .addOption(theirs());
  program.commandsGroup("Work on notes with agents:");
  define("init", "Make this folder a workspace", "init", () => import("../commands/init.ts"))
    .option("--no-policies", "leave out the constitution and the rule on secrets")
    .addOption(noCommit());
  define(
    "import <path>",
    "Copy markdown files into a field, a named set of notes",
    "import ~/notes --field notes",
    () => import("../commands/import.ts"),
  )
    .requiredOption("--field <field>", "the field to copy them into")
    .option("--split", "cut long documents at their headings")
    .option("--overwrite", "replace notes that were edited here since the last import")
    .option("--force", "take the source even if git ignores it as a whole")
    .addOption(noCommit());
  withRunOptions(
    define(
      "run <invocable...>",
      "Let the triad or others work on a field, on a new branch",
      "run triad --field notes",
      () => import("../commands/run.ts"),
    ),
  );
}
