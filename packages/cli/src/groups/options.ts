import { type Command, InvalidArgumentError, Option } from "commander";

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  if (Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError(`It must be at most ${Number.MAX_SAFE_INTEGER}.`);
}

/** For an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const at = (): Option =>
  new Option("--at <rev>", "read a run, a dispatch or a git revision instead of the working tree");
export const noCommit = (): Option => new Option("--no-commit", "leave the change in the working tree");
export const mine = (): Option =>
  new Option("--mine <file>", "in a conflict over this file, this branch wins; . means every file").argParser(repeated);
export const theirs = (): Option =>
  new Option("--theirs <file>", "in a conflict over this file, the other side wins; . means every file").argParser(
    repeated,
  );

export const guideline = (): Option =>
  new Option("--guideline <text>", "a rule to keep to in this request").argParser(repeated);

/** The options of every command that sets an agent to work. */
export function withAgent(command: Command): Command {
  return command
    .option("--as <agent>", "work as this agent, under its policies")
    .addOption(guideline())
    .option("--remember", "the guidelines also bind every pattern that the agent later creates");
}

export function withGrants(command: Command): Command {
  return command
    .option("--read <scope>", "another scope that may be read", repeated)
    .option("--write <scope>", "another scope that may be read and written", repeated)
    .option("--env <name>", "pass this environment variable on to the invocables", repeated)
    .option("--talk", "let agents open conversations, where no policy forbids it")
    .option("--no-confine", "let user-defined invocables reach the checkout's files");
}

export function withRunOptions(command: Command): Command {
  command.option("--field <field>", "the scope that may be read and written (default: the only field)");
  return withAgent(withGrants(command))
    .option("--instruction <text>", "what is asked of it")
    .option("--path <path>", "a file or folder of code that may be changed in a private checkout", repeated)
    .option("--timeout <seconds>", "end each dispatch after this long", wholeNumber);
}
