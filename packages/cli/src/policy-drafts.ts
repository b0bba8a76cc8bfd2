import type { PolicyDraft } from "@fieldwork/policy/draft";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import { textOrInput } from "./input.ts";
import { Progress } from "./render/progress.ts";

export interface DraftFlags {
  why?: string;
  name?: string;
  agent?: string[];
  amend?: string;
  model?: string;
}

export async function draftOf(typed: string, { why, name, agent, amend }: DraftFlags): Promise<PolicyDraft> {
  const text = await textOrInput(typed);
  return { text, explanation: why, name: amend ?? name, agents: agent, amend: amend !== undefined };
}

/** Shows a model's download and notices while policies are examined. */
export async function withModel<T>(
  { model }: { model?: string },
  work: (options: ModelChoice, done: () => void) => Promise<T>,
): Promise<T> {
  const progress = new Progress();
  try {
    return await work({ model, onEvent: progress.onEvent }, () => progress.close());
  } finally {
    progress.close();
  }
}
