import { type Command, Option } from "commander";
import type { Define } from "../program.ts";
import { noCommit, repeated, wholeNumber } from "./options.ts";

export function defineWriting(program: Command, define: Define): void {
  program.commandsGroup("Write to the field:");
  define(
    "mount <path>",
    "Read a folder or a file of this repository in place, as a field",
    "mount docs/decisions --as adr",
    () => import("../commands/mount.ts"),
  )
    .requiredOption("--as <field>", "the field's name")
    .addOption(noCommit());
  define(
    "add <field> <text>",
    "Add a note; - reads its text from stdin",
    'add ops "Backups are kept for 30 days."',
    () => import("../commands/add.ts"),
  )
    .option("--name <name>", "its name, which is also its file's")
    .option("--instance <scope>", "make it a member of this scope too", repeated)
    .option("--relates <chunk>", "say that it is about this chunk", repeated)
    .option("--set <key=value>", "set a body key", repeated)
    .addOption(noCommit());
  define(
    "place <chunk> <scope>",
    "Place a chunk on a scope, or take it off",
    "place ops/backups core/material",
    () => import("../commands/place.ts"),
  )
    .addOption(
      new Option("--type <type>", "default: instance, or relates with --kind").choices(["instance", "relates"]),
    )
    .addOption(new Option("--relates", "the same as --type relates").implies({ type: "relates" }))
    .option("--kind <kind>", "binding, tension, answer, or your own")
    .option("--why <sentence>", "the reason, for whoever reviews it")
    .option("--seq <n>", "its position in an ordered scope", wholeNumber)
    .option("--remove", "take it off")
    .addOption(noCommit());
  define(
    "mv <chunk> <destination>",
    "Move a note, folder or attachment, and mend what points to it",
    "mv ops/backups ops/retention",
    () => import("../commands/mv.ts"),
  ).addOption(noCommit());
  define("rm <chunk>", "Remove a chunk, with its placements", "rm ops/backups", () => import("../commands/rm.ts"))
    .option("-r, --recursive", "remove a folder and all its notes; attachments stay")
    .option("-f, --force", "remove it even with uncommitted edits")
    .addOption(noCommit());
}
