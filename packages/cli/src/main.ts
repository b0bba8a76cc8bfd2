import { onNotice } from "@fieldwork/core";
import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import { wireFeatures } from "@fieldwork/operations/wiring";
import { print } from "./terminal/output.ts";

// A reader such as `head` may close the pipe early. What it did not want is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

onNotice((text) => print(process.stderr, text));
wireFeatures();

/** An agent's hook runs twice for each of its tools. As `setup` writes it, it needs no parser of command lines. */
async function run(args: string[]): Promise<number> {
  const agent = args.length === 2 && args[0] === "hook" && AGENT_NAMES.find((name) => name === args[1]);
  return agent ? (await import("./agent-hook.ts")).runHook(agent) : (await import("./program.ts")).runProgram(args);
}

run(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
