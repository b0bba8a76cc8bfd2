import type { Command } from "commander";
import type { Define } from "../program.ts";
import { at, noCommit, repeated, wholeNumber } from "./options.ts";

export function defineThinking(program: Command, define: Define): void {
  program.commandsGroup("Think in the field:");
  define(
    "think <question>",
    "Let a completion model work on a question, in typed thoughts",
    'think "Why do our Friday releases fail?" --field handbook --model claude:haiku',
    () => import("../commands/think.ts"),
  )
    .option("--field <field>", "the field that keeps the question, and whose notes are read (default: thinking)")
    .option("--read <scope>", "another scope whose notes may be read", repeated)
    .option("--cycles <n>", "how many thoughts to ask for", wholeNumber, 10)
    .option("--parallel <n>", "how many cycles work at once", wholeNumber, 3);
  define(
    "interject <thought>",
    "Add a thought of your own to the think that is running",
    'interject "Nobody has asked the couriers." --type void',
    () => import("../commands/interject.ts"),
  )
    .option("--type <type>", "its type of thought (default: relay)")
    .option("--to <run>", "the run or thinking field, when several are thinking");
  define(
    "thoughts [field]",
    "Show the timeline of a field's thoughts, or those of one type",
    "thoughts --type rewriting --at last",
    () => import("../commands/thoughts.ts"),
  )
    .option("--type <type>", "only the thoughts of this type")
    .addOption(at());
  define(
    "thought-types",
    "List the types of thought, or write them out to edit them",
    "thought-types --write",
    () => import("../commands/thought-types.ts"),
  )
    .option("--write", "give each built-in type a file under fields/thought-types/")
    .addOption(noCommit());
  define(
    "intersections <ref>",
    "Count where a chunk or a field holds across the three layers",
    "intersections handbook --at last",
    () => import("../commands/intersections.ts"),
  ).addOption(at());
}
