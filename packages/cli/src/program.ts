import { resolve } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { withoutCredentials } from "@fieldwork/core/urls";
import { Command, CommanderError, Help } from "commander";
import { version } from "../../../package.json";
import { defineChecking } from "./groups/checking.ts";
import { defineConnecting } from "./groups/connecting.ts";
import { defineGoverning } from "./groups/governing.ts";
import { defineGuarding } from "./groups/guarding.ts";
import { defineInvoking } from "./groups/invoking.ts";
import { defineMainJob } from "./groups/main-job.ts";
import { definePatterns } from "./groups/patterns.ts";
import { defineQueueing } from "./groups/queueing.ts";
import { defineReading } from "./groups/reading.ts";
import { defineReviewing } from "./groups/reviewing.ts";
import { defineSharing } from "./groups/sharing.ts";
import { defineThinking } from "./groups/thinking.ts";
import { defineWriting } from "./groups/writing.ts";
import { closingHelp, exampleOf, pathOf, withExample } from "./help.ts";
import { type Context, type Outcome, printFailure, printOutcome } from "./outcome.ts";

/** A command's file exports one function, of its context, its arguments and then its options. */
type Handler = (context: Context, ...args: never[]) => Promise<Outcome>;

/** Declares a command. Its code is loaded only when it runs, so that no command pays for another's. */
export type Define = (
  usage: string,
  summary: string,
  example: string,
  load: () => Promise<{ run: Handler }>,
  parent?: Command,
) => Command;

export function buildProgram(context: Context, onExit: (code: number) => void): Command {
  const program = new Command("fieldwork")
    .description(
      "Shared knowledge for agents and people, as plain files in git. Every agent run is a branch to review.",
    )
    .version(version)
    .option("--json", "print one JSON object")
    .option("-C <dir>", "work as if started in this folder")
    .option(
      "--model <backend>",
      "local (the default), lexical, or claude:, codex:, anthropic: or openai:<model>; also FIELDWORK_MODEL",
    )
    .configureHelp({
      showGlobalOptions: true,
      // Bare names leave each of the many commands one line.
      subcommandTerm: (command) =>
        command.parent?.parent ? new Help().subcommandTerm(command).replace(" [options]", "") : command.name(),
    })
    .addHelpText("afterAll", ({ command }) => closingHelp(command))
    .configureOutput({ outputError: () => undefined })
    .helpCommand(false)
    .exitOverride();
  const define: Define = (usage, summary, example, load, parent = program) =>
    withExample(parent.command(usage), example)
      .description(summary)
      .action(async (...args) => {
        const command: Command = args.at(-1);
        const options = command.optsWithGlobals();
        context.cwd = resolve(options.C ?? ".");
        const { run } = await load();
        onExit(printOutcome(await run(context, ...([...command.processedArgs, options] as never[])), context));
      });
  for (const group of [
    defineMainJob,
    defineReviewing,
    defineReading,
    defineWriting,
    defineConnecting,
    defineInvoking,
    defineThinking,
    definePatterns,
    defineGoverning,
    defineGuarding,
    defineChecking,
    defineSharing,
    defineQueueing,
  ])
    group(program, define);
  return program;
}

export async function runProgram(args: string[]): Promise<number> {
  // Known before parsing, so that a usage error is JSON too.
  const context = {
    cwd: ".",
    json: args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).includes("--json"),
  };
  let exitCode = 0;
  const program = buildProgram(context, (code) => {
    exitCode = code;
  });
  try {
    const wantsHelp = args.length === 0 || args[0] === "help";
    await program.parseAsync(wantsHelp ? [...args.slice(1), "--help"] : args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) return printFailure(error, context);
    if (error.exitCode === 0) return 0;
    const command = args.reduce((found, word) => found.commands.find((each) => each.name() === word) ?? found, program);
    return printFailure(usageError(error, command), context);
  }
}

function usageError({ code, message }: CommanderError, command: Command): FieldworkError {
  const example = command.commands.length === 0 && exampleOf(command);
  return new FieldworkError(
    "USAGE",
    code === "commander.help"
      ? "A command is missing."
      : withoutCredentials(message).replace(/^error: (.)/, (_, first: string) => first.toUpperCase()),
    { hint: `${example ? `For example, \`${example}\`. ` : ""}See \`${pathOf(command)} --help\`.` },
  );
}
