import { count, flag, list, option, withDefault } from "../operation.ts";

export const at = option("--at <rev>", "read a run or a git revision instead of the working tree");
export const commit = flag("--no-commit", "leave the change in the working tree");
export const guidelines = list("--guideline <text>", "a rule to keep to in this request");

/** Of every command that sets an agent to work. */
export const AGENT = {
  as: option("--as <agent>", "work as this agent, under its policies"),
  guidelines,
  remember: flag("--remember", "the guidelines also bind every pattern that the agent later creates"),
};

export const GRANTS = {
  read: list("--read <field>", "another field, folder or note that may be read"),
  write: list("--write <field>", "another field, folder or note that may be read and written"),
  env: list("--env <name>", "pass this environment variable on to the programs"),
  talk: flag("--talk", "let agents open conversations, where no policy forbids it"),
  confine: flag("--no-confine", "run your own programs with no sandbox, so that they can reach your files"),
};

export const MESSAGE_FILTER = {
  search: option("--search <words>", "only messages that hold all these words"),
  limit: withDefault(count("--limit <n>", "only the latest so many"), 200),
};
