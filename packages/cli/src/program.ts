import { resolve } from "node:path";
import { FieldworkError, withoutCredentials } from "@fieldwork/core";
import type { Performable } from "@fieldwork/operations/operation";
import type { Person } from "@fieldwork/operations/person";
import { LINES, type LoadCommand, TABLE, type TableLine } from "@fieldwork/operations/table";
import { Command, CommanderError, Help } from "commander";
import { version } from "../../../package.json";
import { declareParameters } from "./arguments.ts";
import { closingHelp, exampleOf, familyOf, pathOf, setExample } from "./help.ts";
import { personAtTerminal } from "./person.ts";
import { printFailure } from "./terminal/output.ts";
import { performCommand } from "./work.ts";

/** The commands whose operations have yet to be loaded. */
const unloaded = new WeakMap<Command, LoadCommand>();

/** The table's commands by name and summary, which is enough to list them and to find one. If one was `typed`, only that. */
function outline(typed?: string): Command {
  const isTyped = ({ command }: TableLine): boolean => command?.split(" ")[0] === typed;
  const isKnown = typed !== undefined && LINES.some(isTyped);
  const program = new Command("fieldwork")
    .description(
      "Shared knowledge for agents and people, as plain files in git. Every agent run is a branch to review.",
    )
    .version(version)
    .option("--json", "print one JSON object")
    .option("-C <dir>", "work as if started in this folder")
    .option(
      "--model <backend>",
      "local (the default), lexical, agent, or claude:, codex:, anthropic: or openai:<model>; also FIELDWORK_MODEL",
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
  for (const [heading, lines] of Object.entries(TABLE)) {
    program.commandsGroup(`${heading}:`);
    for (const line of lines) {
      if (line.command === undefined || (isKnown && !isTyped(line))) continue;
      const words = line.command.split(" ");
      const command = commandAt(program, words.slice(0, -1)).command(words.at(-1) ?? "");
      command.description(line.summary).helpCommand(false);
      if (line.alias) command.alias(line.alias);
      if (line.load) unloaded.set(command, line.load);
    }
  }
  return program;
}

const commandAt = (program: Command, words: string[]): Command =>
  words.reduce((found, word) => found.commands.find((each) => each.name() === word) ?? found, program);

type Action = (operation: Performable<Person>, input: object, globals: { C?: string; model?: string }) => Promise<void>;

/** Loads a command's operation, which gives it its arguments, options, example and action. */
async function load(command: Command, action?: Action): Promise<void> {
  const operation = (await unloaded.get(command)?.())?.default;
  if (!operation) return;
  unloaded.delete(command);
  const inputOf = declareParameters(command, operation.input);
  setExample(command, operation.example);
  command.action(() => action?.(operation, inputOf(), command.optsWithGlobals()));
}

/** The program with every command loaded, to read from. Its commands do nothing. */
export async function wholeProgram(): Promise<Command> {
  const program = outline();
  for (const command of familyOf(program)) await load(command);
  return program;
}

export async function runProgram(args: string[]): Promise<number> {
  // Known before parsing, so that a usage error is JSON too.
  const json = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).includes("--json");
  const [person, program] = [personAtTerminal(json), outline(args[0])];
  let exitCode = 0;
  const action: Action = async ({ perform }, input, { C = ".", model }) => {
    Object.assign(person, { cwd: resolve(C), model });
    exitCode = await performCommand(args, person, () => perform(input, person));
  };
  // Only the command that was typed is loaded, so that none pays for another's code.
  for (const parent of familyOf(program))
    parent.hook("preSubcommand", async (_, command) => {
      for (const each of needed(command, parent.args.slice(1))) await load(each, action);
    });
  try {
    const wantsHelp = args.length === 0 || args[0] === "help";
    await program.parseAsync(wantsHelp ? [...args.slice(1), "--help"] : args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) return printFailure(error, person);
    if (error.exitCode === 0) return 0;
    const command = commandAt(program, args);
    await load(command);
    return printFailure(usageError(error, command), person);
  }
}

/** What `command` needs loaded to take these words. Its help shows all the commands under it. */
function needed(command: Command, words: string[]): Command[] {
  if (command.commands.some((each) => [each.name(), each.alias()].includes(words[0] ?? ""))) return [];
  const showsHelp = !unloaded.has(command) || words.includes("--help") || words.includes("-h");
  return showsHelp ? familyOf(command) : [command];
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
