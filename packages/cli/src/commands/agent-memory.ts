import { memoryOf, type Selection } from "@fieldwork/policy/messages/audit";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderMessages } from "../render/messages.ts";

export async function run({ cwd }: Context, agent: string, flags: Selection): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => memoryOf(workspace, agent, flags));
  return { json, text: () => renderMessages(json) || `${agent} remembers no such message.` };
}
