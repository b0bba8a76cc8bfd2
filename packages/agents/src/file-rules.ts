import type { Access } from "@fieldwork/core";
import { isPathAmong } from "@fieldwork/governance/policy/rules";
import type { Binding, Terms } from "@fieldwork/governance/policy/terms";
import { type PathRule, pathsAmong } from "@fieldwork/policy/enforcement/path-rules";
import { scopeRule } from "@fieldwork/policy/enforcement/scope-rules";
import { scopeAround } from "@fieldwork/runtime/file-access";
import type { State } from "@fieldwork/store/store";

/** The chunk that a file is, or the scope in whose folder it lies. */
const scopeOf = (path: string, { field, layout }: State): string | undefined =>
  field.records.get(path)?.chunk?.id ??
  (path.startsWith("fields/") || layout.slotOf(path) ? scopeAround(path, layout, field) : undefined);

/** Applies the policies' limits on scopes to files. */
export function fileRule(state: State, terms: Terms, kind: "read" | "write"): PathRule {
  const rule = scopeRule(state.field, terms, kind);
  return (path, unbounded = false) => {
    const scope = rule && scopeOf(path, state);
    return scope === undefined ? undefined : rule?.(state.field.lineage(scope), unbounded);
  };
}

/** The policy whose `read` hides a file of the workspace, if one does. */
export function policyAgainstReading(state: State, terms: Terms, path: string): Binding | undefined {
  // A limit on readable notes does not hide the agent's policies and patterns.
  const isOwn = /^(?:policies|patterns)\//.test(path);
  return (
    fileRule(state, terms, "read")(path, isOwn) ??
    terms.policies.find(({ policy }) => isPathAmong(pathsAmong(policy.rules.read?.deny, state.field), path))
  );
}

interface FileReader {
  state: State;
  terms: Terms;
  boundary?: object;
  readable: { access: Access };
}

/** Whether a connection may learn what a file holds. Under a boundary, a note whose scope is gone counts as outside it. */
export function mayRead({ state, terms, boundary, readable }: FileReader, path: string): boolean {
  if (policyAgainstReading(state, terms, path)) return false;
  const scope = scopeOf(path, state);
  return scope === undefined ? !boundary || !state.layout.slotOf(path) : readable.access.canRead(scope);
}
