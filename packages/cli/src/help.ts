import type { Command } from "commander";

/** The commands that take a newcomer from nothing to an accepted run. Listing them loads none of them. */
const FIRST_RUN = `
A first run, in any git repository:
  fieldwork drift --fix
  fieldwork review last
  fieldwork accept last

\`fieldwork <command> --help\` gives a command's options and an example.`;

const examples = new WeakMap<Command, string>();

export function setExample(command: Command, example: string | undefined): void {
  examples.set(command, example ? `fieldwork ${example}` : pathOf(command));
}

export const exampleOf = (command: Command): string | undefined => examples.get(command);

/** A command as it is typed: `fieldwork policy show`. */
export const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

/** A command and all that lie under it. */
export const familyOf = (command: Command): Command[] => [command, ...command.commands.flatMap(familyOf)];

/** The end of a help page, which is what stays on the screen. */
export function closingHelp(command: Command): string {
  if (!command.parent) return FIRST_RUN;
  const lines = familyOf(command).flatMap((each) => exampleOf(each) ?? []);
  return ["", lines.length === 1 ? "Example:" : "Examples:", ...lines.map((line) => `  ${line}`)].join("\n");
}
