import { existsSync } from "node:fs";
import { CONFIG_FILE } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { type Adviser, adviserOf } from "@fieldwork/invocables/field/adviser";
import { type ModelClient, modelsOf } from "@fieldwork/invocables/field/models";
import { type Comparison, compare } from "@fieldwork/invocables/tensions/compare";
import { inWorkspace } from "../workspace.ts";
import { completes } from "./backend.ts";
import type { MeteredModels } from "./metered-models.ts";
import type { ModelContext } from "./settings.ts";
import { type ModelChoice, withModels } from "./with-models.ts";

export type Comparer = (a: string, b: string) => Promise<Comparison>;

type OpenModels = Pick<MeteredModels, "embed" | "judge" | "complete">;

/** Models that are open already, as an invocable would see them. */
export async function readersOf(
  models: OpenModels,
  canComplete: boolean,
  onProgress?: (message: string, done?: number, total?: number) => void,
): Promise<{ models: ModelClient; adviser?: Adviser }> {
  const client = {
    embed: models.embed.bind(models),
    judge: models.judge.bind(models),
    complete: models.complete.bind(models),
    canComplete: async () => canComplete,
    progress: async (message: string, done?: number, total?: number) => onProgress?.(message, done, total),
  };
  return { models: modelsOf(client), adviser: await adviserOf(client) };
}

/** Compares statements by the sentinel's rules, with models that are open already, such as a run's. */
export async function comparerOf(open: OpenModels, canComplete: boolean): Promise<Comparer> {
  const { models, adviser } = await readersOf(open, canComplete);
  return (a, b) => compare(a, b, models, adviser);
}

/** Opens the chosen backend for one piece of work outside any run. */
export function withComparer<T>(
  site: ModelContext,
  options: ModelChoice,
  work: (compare: Comparer) => Promise<T>,
): Promise<T> {
  return withModels(site, options, async (models, backend) => work(await comparerOf(models, completes(backend))));
}

/** Two statements need no workspace. Where there is one, its settings and its cache apply. */
export async function comparingIn<T>(
  cwd: string,
  options: ModelChoice,
  work: (compare: Comparer) => Promise<T>,
): Promise<T> {
  const repository = await Repository.find(cwd).catch((error: unknown) => {
    if (!existsSync(cwd)) throw error;
    return undefined;
  });
  return repository?.isOnDisk(CONFIG_FILE)
    ? inWorkspace(cwd, (workspace) => withComparer(workspace, options, work))
    : withComparer({ cwd }, options, work);
}
