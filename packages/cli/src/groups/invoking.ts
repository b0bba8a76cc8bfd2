import { type Command, Option } from "commander";
import type { Define } from "../program.ts";
import { noCommit, repeated, wholeNumber, withGrants, withRunOptions } from "./options.ts";

export function defineInvoking(program: Command, define: Define): void {
  program.commandsGroup("Put more to work:");
  define(
    "ui",
    "Open the field, live runs, reviews and health in a browser",
    "ui",
    () => import("../commands/ui.ts"),
  ).option("--port <n>", "the port on 127.0.0.1; 0 takes any that is free (default: 4747 if it is free)", wholeNumber);
  withGrants(
    define(
      "watch [invocable...]",
      "Keep invocables (default: the triad) at work while you edit",
      "watch --field adr",
      () => import("../commands/watch.ts"),
    ).option("--field <field>", "a field to watch (default: all of them)", repeated),
  );
  withRunOptions(
    define(
      "exec <command...>",
      "Run any program in a private checkout, on a new branch",
      'exec --field adr --path src -- claude -p "Record why we use queues"',
      () => import("../commands/exec.ts"),
    ),
  );
  define(
    "new <name>",
    "Write a small invocable to start from",
    "new todos --language python",
    () => import("../commands/new.ts"),
  )
    .addOption(
      new Option("--language <language>", "the script's language")
        .choices(["javascript", "python"])
        .default("javascript"),
    )
    .addOption(noCommit());
}
