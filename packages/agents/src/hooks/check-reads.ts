import type { FieldworkError } from "@fieldwork/core";
import { termsOf, violation } from "@fieldwork/governance/policy/terms";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { policyAgainstReading } from "../file-rules.ts";
import { realPathOf } from "../setup/paths.ts";
import { type Checkouts, distinct, pathFrom } from "./checkouts.ts";

/** Why a connected agent's own tools may not open each of these files that a policy hides. */
export async function refusalsToRead(
  checkouts: Checkouts,
  agent: string,
  named: readonly string[],
): Promise<Map<string, FieldworkError>> {
  const files = await Promise.all(
    [...new Set(named)].map(async (file) => {
      const real = realPathOf(file);
      return { file, real, home: await checkouts.holding(real) };
    }),
  );
  const refusals = new Map<string, FieldworkError>();
  for (const checkout of distinct(files.map(({ home }) => home)))
    for (const { root } of await checkouts.governing(checkout))
      await inWorkspace(root, async (workspace) => {
        const terms = termsOf(await readRulebook(workspace), { agent });
        const state = await workspace.store.working();
        for (const { file, real } of files.filter(({ home }) => home?.top === checkout.top)) {
          const path = pathFrom(checkout.root, real);
          const binding = policyAgainstReading(state, terms, path);
          if (binding) refusals.set(file, violation(binding, `${path} may not be read`));
        }
      });
  return refusals;
}
