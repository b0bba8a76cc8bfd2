import { resolve } from "node:path";
import type { AgentName } from "@fieldwork/agents/setup/agent-files";
import hook from "@fieldwork/operations/commands/connecting/hook";
import { personAtTerminal } from "./person.ts";
import { printFailure } from "./terminal/output.ts";
import { performCommand } from "./work.ts";

/** `fieldwork hook <agent>`, with no options. */
export function runHook(agent: AgentName): Promise<number> {
  const person = Object.assign(personAtTerminal(false), { cwd: resolve() });
  return performCommand(["hook", agent], person, () => hook.perform({ agent }, person)).catch((error) =>
    printFailure(error, person),
  );
}
