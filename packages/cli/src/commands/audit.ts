import { audit, type Selection } from "@fieldwork/policy/messages/audit";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderMessages } from "../render/messages.ts";

export async function run(
  { cwd }: Context,
  typed: string | undefined,
  flags: Selection & { agent?: string },
): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => audit(workspace, typed, flags));
  return { json, text: () => renderMessages(json) || "No message was found." };
}
