import type { ModelEvent } from "@fieldwork/models/models";
import { type Backend, chooseBackend } from "./backend.ts";
import { MeteredModels, useAgent } from "./metered-models.ts";
import type { ModelContext } from "./settings.ts";

export interface ModelChoice {
  model?: string;
  onEvent?(event: ModelEvent): void;
}

/** The chosen backend, for work outside any run. The caller closes it. */
export function unrecordedModels(
  workspace: ModelContext,
  options: ModelChoice & { warm?: boolean },
): { models: MeteredModels; backend: Backend } {
  const backend = chooseBackend(workspace, options.model);
  const usage = { texts_embedded: 0, pairs_judged: 0, cost_usd: 0 };
  const unrecorded = { model: backend, models: {}, usage, watch: options.warm || undefined };
  const models = new MeteredModels(workspace, backend, unrecorded, (event) => options.onEvent?.(event));
  return { models, backend };
}

/**
 * Opens the chosen backend for one piece of work outside any run, and closes it. If the agent has yet to answer a
 * request, this throws, whatever `work` made of that: the adapter shows the requests, and the work is repeated.
 */
export async function withModels<T>(
  workspace: ModelContext,
  options: ModelChoice,
  work: (models: MeteredModels, backend: Backend) => Promise<T>,
): Promise<T> {
  // Since the work may be repeated, the caller must write nothing before this returns, and must build the same prompts
  // each time.
  const { models, backend } = unrecordedModels(workspace, options);
  try {
    const attempt = await useAgent(backend);
    const result = await work(models, backend);
    attempt?.requireFinished();
    return result;
  } finally {
    await models.close();
  }
}
