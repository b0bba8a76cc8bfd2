import { existsSync } from "node:fs";
import { CONFIG_FILE } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { adviserOf } from "@fieldwork/invocables/field/adviser";
import { modelsOf } from "@fieldwork/invocables/field/models";
import { type Comparison, compare } from "@fieldwork/invocables/tensions/compare";
import { inWorkspace } from "../workspace.ts";
import { completes } from "./backend.ts";
import type { MeteredModels } from "./metered-models.ts";
import type { ModelContext } from "./settings.ts";
import { type ModelChoice, withModels } from "./with-models.ts";

export type Comparer = (a: string, b: string) => Promise<Comparison>;

/** Compares statements by the sentinel's rules, with models that are open already, such as a run's. */
export async function comparerOf(
  models: Pick<MeteredModels, "embed" | "judge" | "complete">,
  canComplete: boolean,
): Promise<Comparer> {
  const client = {
    embed: models.embed.bind(models),
    judge: models.judge.bind(models),
    complete: models.complete.bind(models),
    canComplete: async () => canComplete,
    progress: async () => undefined,
  };
  const [local, adviser] = [modelsOf(client), await adviserOf(client)];
  return (a, b) => compare(a, b, local, adviser);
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
