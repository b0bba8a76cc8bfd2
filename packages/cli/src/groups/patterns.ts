import { type Command, Option } from "commander";
import type { Define } from "../program.ts";
import { noCommit, repeated, wholeNumber, withAgent, withGrants } from "./options.ts";

const overrule = (): Option => new Option("--overrule", "go on although the judge finds the pattern against a policy");

function withCreation(command: Command): Command {
  return withAgent(command)
    .option("--name <name>", "the new pattern's name")
    .option("--steps <file>", "the new pattern's steps, from a file or -, instead of a model's")
    .option("--source <repository>", "a git repository or folder of skills to search for analogues", repeated)
    .addOption(overrule());
}

function defineLibrary(pattern: Command, define: Define): void {
  define(
    "list",
    "List the patterns, each with its record",
    "pattern list --agent writer",
    () => import("../commands/pattern-list.ts"),
    pattern,
  ).option("--agent <agent>", "only this agent's library");
  define(
    "show <name>",
    "Show a pattern's steps, record and uses",
    "pattern show write-release-notes",
    () => import("../commands/pattern-show.ts"),
    pattern,
  );
  define(
    "import [source]",
    "Copy in skill folders, Cursor rules and flexiarg files, from a path or a git URL",
    "pattern import ~/.claude/skills",
    () => import("../commands/pattern-import.ts"),
    pattern,
  )
    .option("--starter", "bring the starting patterns that come with Fieldwork")
    .option("--agent <agent>", "make them this agent's own")
    .option("--overwrite", "replace patterns of the same name")
    .option("--force", "take the source even if git ignores it as a whole")
    .addOption(noCommit());
  withCreation(
    define(
      "create <instruction...>",
      "Search for analogues, and propose a new pattern on a branch",
      'pattern create "Rotate the signing keys"',
      () => import("../commands/pattern-create.ts"),
      pattern,
    ).alias("new"),
  );
  define(
    "duplicates",
    "Find patterns that say nearly the same",
    "pattern duplicates",
    () => import("../commands/pattern-duplicates.ts"),
    pattern,
  );
}

function defineEvaluation(pattern: Command, define: Define): void {
  define(
    "review <run>",
    "Record another agent's review of a pattern's work",
    'pattern review last --as editor --verdict good --why "Every change is covered."',
    () => import("../commands/pattern-review.ts"),
    pattern,
  )
    .requiredOption("--as <agent>", "the reviewer, who did not do the work")
    .addOption(new Option("--verdict <verdict>", "without it, a completion model judges").choices(["good", "bad"]))
    .option("--why <text>", "the reason for the verdict");
  define(
    "evaluate",
    "Propose what keeps succeeding as a policy, and what keeps failing for retirement",
    "pattern evaluate --dry-run",
    () => import("../commands/pattern-evaluate.ts"),
    pattern,
  ).option("--dry-run", "only say what is due");
  define(
    "graduate <pattern...>",
    "Propose patterns, or a group, as a policy, if their record bears it out",
    'pattern graduate record-a-decision --rule "Record each decision with its reason."',
    () => import("../commands/pattern-graduate.ts"),
    pattern,
  )
    .option("--rule <sentence>", "the policy's sentence")
    .option("--name <name>", "the policy's name");
  define(
    "retire <pattern>",
    "Propose that a pattern is no longer matched",
    "pattern retire deploy-by-hand",
    () => import("../commands/pattern-retire.ts"),
    pattern,
  );
}

export function definePatterns(program: Command, define: Define): void {
  program.commandsGroup("Work by patterns:");
  define(
    "match [text...]",
    "Find the pattern that fits an instruction, if one does",
    'match "undo the last deploy"',
    () => import("../commands/match.ts"),
  )
    .option("--jsonl", 'read {"text": …} lines, and answer each with a line')
    .option("--as <agent>", "look in this agent's library, under its policies")
    .option("--field <field>", "the field that the instruction is about")
    .option("--path <path>", "a file that the instruction is about", repeated)
    .option("--limit <n>", "the number of candidates (default: 5)", wholeNumber);
  const doing = define(
    "do <instruction...>",
    "Carry out the pattern that fits an instruction, on a branch",
    'do "Write the release notes for 2.4" --field releases --model claude:haiku',
    () => import("../commands/do.ts"),
  )
    .option("--field <field>", "the scope to work in (default: the pattern's scopes, or every field)")
    .option("--with <executor>", "claude, codex or an invocable, instead of a completion model")
    .option("--path <path>", "a file or folder of code that a coding agent may change", repeated)
    .option("--pattern <name>", "use this pattern, and do not match")
    .addOption(
      new Option("--on-no-match <way>", "default: ask at a terminal, otherwise stop").choices([
        "stop",
        "clarify",
        "create",
      ]),
    )
    .option("--clarify <answer>", "add this to the instruction, and match again", repeated)
    .option("--timeout <seconds>", "end the dispatch after this long", wholeNumber);
  withCreation(withGrants(doing));
  const pattern = program
    .command("pattern")
    .description("Import, list, create and evaluate patterns")
    .helpCommand(false);
  defineLibrary(pattern, define);
  defineEvaluation(pattern, define);
}
