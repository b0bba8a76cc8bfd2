import { AGENT_NAMES } from "@fieldwork/governance/agents/coding-agents";
import { Argument, type Command, Option } from "commander";
import type { Define } from "../program.ts";
import { repeated, wholeNumber } from "./options.ts";

const agent = (): Argument => new Argument("<agent>", "the coding agent").choices(AGENT_NAMES);
const workspace = (): Option => new Option("--workspace <dir>", "the workspace's path from the top of the repository");

export function defineConnecting(program: Command, define: Define): void {
  program.commandsGroup("Connect a coding agent:");
  define(
    "setup",
    "Give Claude Code, Codex or Cursor the notes, skills and rules",
    "setup claude",
    () => import("../commands/setup.ts"),
  )
    .addArgument(agent())
    .addOption(new Option("--check", "only say what is missing").conflicts("remove"))
    .option("--remove", "take out what setup put in");
  define(
    "prime [task...]",
    "Print the policies, stop-lines and notes that an agent needs",
    "prime rotate the keys --file src/auth.ts",
    () => import("../commands/prime.ts"),
  )
    .option("--file <path>", "a file that the task is about", repeated)
    .option("--budget <tokens>", "the most to print (default: 2000)", wholeNumber)
    .option("--as <agent>", "the agent whose policies apply");
  define(
    "mcp",
    "Serve the field over MCP on stdio; writes land on a branch",
    "mcp --as claude --field notes",
    () => import("../commands/mcp.ts"),
  )
    .option("--as <agent>", "the agent whose policies apply (default: the client's name)")
    .option("--field <field>", "a field that may be read and written (default: all of them)", repeated)
    .option("--read <scope>", "another scope that may be read", repeated)
    .addOption(workspace());
  define(
    "hook",
    "Answer one event of a coding agent's hooks; setup registers this",
    "hook claude < event.json",
    () => import("../commands/hook.ts"),
  )
    .addArgument(agent())
    .addOption(workspace());
}
