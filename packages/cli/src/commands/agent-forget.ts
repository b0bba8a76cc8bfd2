import { forget } from "@fieldwork/policy/guidelines";
import { agentNamed } from "@fieldwork/policy/rulebook";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";

export async function run({ cwd }: Context, agent: string, id: string): Promise<Outcome> {
  const forgotten = await inWorkspace(cwd, ({ repository }) => forget(repository, agentNamed(agent), id));
  return { json: { forgotten }, text: () => `${agent} no longer keeps to “${forgotten.text}”` };
}
