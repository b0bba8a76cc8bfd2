import type { FieldworkError } from "@fieldwork/core";
import { isPathAmong } from "@fieldwork/governance/policy/rules";
import { type Binding, type Terms, termsOf, violation } from "@fieldwork/governance/policy/terms";
import { pathsAmong } from "@fieldwork/policy/enforcement/path-rules";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import type { State } from "@fieldwork/store/store";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Reader } from "../mcp/reader.ts";
import { realPathOf } from "../setup/paths.ts";
import { fileRule, scopeOf } from "./check-writes.ts";
import { type Checkouts, distinct, pathFrom } from "./checkouts.ts";

/** The policy whose `read` hides a file of the workspace, if one does. */
function policyAgainstReading(state: State, terms: Terms, path: string): Binding | undefined {
  // A limit on readable notes does not hide the agent's policies and patterns.
  const isOwn = /^(?:policies|patterns)\//.test(path);
  return (
    fileRule(state, terms, "read")(path, isOwn) ??
    terms.policies.find(({ policy }) => isPathAmong(pathsAmong(policy.rules.read?.deny, state.field), path))
  );
}

/** Whether a connection may learn what a file holds. Under a boundary, a note whose scope is gone counts as outside it. */
export function mayRead(
  { state, terms, boundary, readable }: Pick<Reader, "state" | "terms" | "boundary" | "readable">,
  path: string,
): boolean {
  if (policyAgainstReading(state, terms, path)) return false;
  const scope = scopeOf(path, state);
  return scope === undefined ? !boundary || !state.layout.slotOf(path) : readable.access.canRead(scope);
}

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
