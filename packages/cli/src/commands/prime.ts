import { type PrimeOptions, prime } from "@fieldwork/agents/connection/prime";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";

export async function run({ cwd }: Context, task: string[], options: PrimeOptions): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => prime(workspace, { ...options, task: task.join(" ") }));
  return { json, text: () => json.text };
}
