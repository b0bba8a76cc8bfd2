import type { Compare } from "@fieldwork/governance/policy/conflicts";
import { ERROR_SCORE } from "@fieldwork/governance/policy/examine";
import type { MeteredModels } from "@fieldwork/workspace/models/metered-models";

/** Compares rules. A conflict that a completion model reports is an error, however unsure the local judge is. */
export async function policyJudge(
  models: Pick<MeteredModels, "embed" | "judge" | "complete">,
  completes: boolean,
): Promise<Compare> {
  const { comparerOf } = await import("@fieldwork/workspace/models/compare");
  const [compare, locally] = await Promise.all([comparerOf(models, completes), comparerOf(models, false)]);
  return async (a, b) => {
    const verdict = await compare(a, b);
    if (!completes || !verdict.contradiction || verdict.score >= ERROR_SCORE) return verdict;
    // Where the model gave no answer, the reason is still the local judge's.
    return verdict.why === (await locally(a, b)).why ? verdict : { ...verdict, score: ERROR_SCORE };
  };
}
