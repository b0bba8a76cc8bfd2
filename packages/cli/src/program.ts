import { resolve } from "node:path";
import { FieldworkError, withoutCredentials } from "@fieldwork/core";
import type { Performable } from "@fieldwork/operations/operation";
import type { Person } from "@fieldwork/operations/person";
import { LINES, type LoadCommand, TABLE, type TableLine } from "@fieldwork/operations/table";
import { Command, CommanderError } from "commander";
import { version } from "../../../package.json";
import { declareParameters } from "./arguments.ts";
import { closingHelp, describe, exampleOf, familyOf, helpSettings, pathOf } from "./help.ts";
import { personAtTerminal } from "./person.ts";
import { printFailure } from "./terminal/output.ts";
import { performCommand } from "./work.ts";

/** The commands whose operations have yet to be loaded. */
const unloaded = new WeakMap<Command, LoadCommand>();

/** The table's commands by name and summary, which is enough to list them and to find one. If `args` start with one, only that. */
function outline(args: string[] = []): Command {
  const isTyped = ({ command }: TableLine): boolean => command?.split(" ")[0] === args[0];
  const isKnown = args.length > 0 && LINES.some(isTyped);
  const showsAll = args.length === 0 || args.includes("--all");
  const program = new Command("fieldwork")
    .description("Keeps the docs, skills and rules that people and agents share true.")
    .version(version, "-V, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .option("--json", "print one JSON object")
    .option("-C <dir>", "work as if started in this folder")
    .option(
      "--model <backend>",
      "local (the default), lexical, agent, or claude:, codex:, anthropic: or openai:<model>; also FIELDWORK_MODEL",
    )
    .configureHelp(helpSettings(showsAll))
    .addHelpText("afterAll", ({ command }) => closingHelp(command, showsAll))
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
  describe(command, operation);
  command.action(() => action?.(operation, inputOf(), command.optsWithGlobals()));
}

/** The program with every command loaded, or those that `only` names, to read from. Its commands do nothing. */
export async function wholeProgram(only?: string[]): Promise<Command> {
  const program = outline();
  const wanted = program.commands.filter((command) => only?.includes(command.name()) ?? true);
  for (const command of wanted.flatMap(familyOf)) await load(command);
  return program;
}

/** `help` asks for help, and no command at all for the status. */
function spelledOut(args: string[]): string[] {
  if (args[0] === "help") return [...args.slice(1), "--help"];
  const isGlobal = (word: string, at: number): boolean =>
    /^(--json$|-C|--model(=|$))/.test(word) || /^(-C|--model)$/.test(args[at - 1] ?? "");
  return args.every(isGlobal) ? ["status", ...args] : args;
}

export async function runProgram(typed: string[]): Promise<number> {
  const args = spelledOut(typed);
  // What the script of `fieldwork completion` calls at each Tab.
  if (args[0] === "complete" && args[1] === "--") {
    (await import("./terminal/complete.ts")).printCompletions(await wholeProgram(args), args.slice(2));
    return 0;
  }
  // Known before parsing, so that a usage error is JSON too.
  const json = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).includes("--json");
  const [person, program] = [personAtTerminal(json), outline(args)];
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
    await program.parseAsync(args, { from: "user" });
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
