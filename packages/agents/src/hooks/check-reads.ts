import type { FieldworkError } from "@fieldwork/core";
import { isPathAmong } from "@fieldwork/governance/policy/rules";
import { termsOf, violation } from "@fieldwork/governance/policy/terms";
import { pathsAmong } from "@fieldwork/policy/enforcement/path-rules";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { realPathOf } from "../setup/paths.ts";
import { fileRule } from "./check-writes.ts";
import { type Checkouts, pathFrom } from "./checkouts.ts";

/** Why a connected agent's own tools may not open one of these files, if a policy's `read` hides it. */
export async function refusalToRead(
  checkouts: Checkouts,
  agent: string,
  files: readonly string[],
): Promise<FieldworkError | undefined> {
  for (const file of files.map((each) => realPathOf(each))) {
    const checkout = await checkouts.holding(file);
    if (!checkout) continue;
    const path = pathFrom(checkout.root, file);
    for (const { root } of await checkouts.governing(checkout)) {
      const binding = await inWorkspace(root, async (workspace) => {
        const terms = termsOf(await readRulebook(workspace), { agent });
        const state = await workspace.store.working();
        // A limit on readable notes does not hide the agent's policies and patterns.
        const isOwn = /^(?:policies|patterns)\//.test(path);
        return (
          fileRule(state, terms, "read")(path, isOwn) ??
          terms.policies.find(({ policy }) => isPathAmong(pathsAmong(policy.rules.read?.deny, state.field), path))
        );
      });
      if (binding) return violation(binding, `${path} may not be read`);
    }
  }
  return undefined;
}
