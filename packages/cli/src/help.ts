import { EVERYDAY } from "@fieldwork/operations/table";
import { type Command, Help, type HelpConfiguration } from "commander";

const FIRST_RUN = `
Start in any git repository:
  fieldwork               how it stands, and what to do next
  fieldwork drift --fix   put the fixes on a branch; then review and accept

\`fieldwork <command> --help\` gives a command's options and an example.`;
const THE_REST = "`fieldwork help --all` lists every command.";

interface Described {
  example?: string;
  details?: string;
}

const described = new WeakMap<Command, Described>();

export function describe(command: Command, { example, details }: Described): void {
  described.set(command, { example: example ? `fieldwork ${example}` : pathOf(command), details });
}

export const exampleOf = (command: Command): string | undefined => described.get(command)?.example;
export const detailsOf = (command: Command): string | undefined => described.get(command)?.details;

/** A command as it is typed: `fieldwork policy show`. */
export const pathOf = (command: Command): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

/** A command and all that lie under it. */
export const familyOf = (command: Command): Command[] => [command, ...command.commands.flatMap(familyOf)];

export const helpSettings = (showsAll: boolean): HelpConfiguration => ({
  showGlobalOptions: true,
  commandDescription: (command) => [command.description(), detailsOf(command) ?? []].flat().join(".\n\n"),
  // Bare names leave each of the many commands one line.
  subcommandTerm: (command) =>
    command.parent?.parent ? new Help().subcommandTerm(command).replace(" [options]", "") : command.name(),
  // Only the page leaves the other commands out. Hidden ones would be neither completed nor suggested after a typo.
  formatHelp(command, help) {
    if (!command.parent && !showsAll)
      help.visibleCommands = ({ commands }) => commands.filter((each) => EVERYDAY.includes(headingOf(each)));
    return Help.prototype.formatHelp.call(help, command, help);
  },
});

export const headingOf = (command: Command): string => command.helpGroup().replace(/:$/, "");

/** The end of a help page, which is what stays on the screen. */
export function closingHelp(command: Command, showsAll: boolean): string {
  if (!command.parent) return showsAll ? FIRST_RUN : `${FIRST_RUN}\n${THE_REST}`;
  const lines = familyOf(command).flatMap((each) => exampleOf(each) ?? []);
  return ["", lines.length === 1 ? "Example:" : "Examples:", ...lines.map((line) => `  ${line}`)].join("\n");
}
