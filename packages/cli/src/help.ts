import type { Command } from "commander";

/** The heading of the commands that take a newcomer from nothing to an accepted run, in that order. */
export const FIRST_STEPS = "Start here:";

const examples = new WeakMap<Command, string>();

export function withExample(command: Command, example: string): Command {
  examples.set(command, `fieldwork ${example}`);
  return command;
}

export const exampleOf = (command: Command): string | undefined => examples.get(command);

/** A command as it is typed: `fieldwork policy show`. */
export const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

/** A command and all that lie under it. */
export const familyOf = (command: Command): Command[] => [command, ...command.commands.flatMap(familyOf)];

/** The end of a help page, which is what stays on the screen. */
export function closingHelp(command: Command): string {
  const listed = (commands: Command[]): string[] =>
    commands.flatMap((each) => exampleOf(each) ?? []).map((line) => `  ${line}`);
  if (command.parent) {
    const lines = listed(familyOf(command));
    return ["", lines.length === 1 ? "Example:" : "Examples:", ...lines].join("\n");
  }
  return [
    "\nA first run, in any git repository:",
    ...listed(command.commands.filter((each) => each.helpGroup() === FIRST_STEPS)),
    "\n`fieldwork <command> --help` gives a command's options and an example.",
  ].join("\n");
}
