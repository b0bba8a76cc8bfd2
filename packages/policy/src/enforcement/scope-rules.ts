import { type Field, memo, type Rights } from "@fieldwork/core";
import { isAmong, type Limit } from "@fieldwork/governance/policy/rules";
import type { Binding, Terms } from "@fieldwork/governance/policy/terms";

/** Finds the policy against a chunk that reaches these scopes. What `isOwn` need not be allowed, but can be denied. */
export type ScopeRule = (reached: ReadonlySet<string>, isOwn: boolean) => Binding | undefined;

/** A scope need not exist yet. A name that could mean several is denied in all its meanings, and allowed in none. */
function matcher(field: Field, written: readonly string[], denies: boolean): (reached: ReadonlySet<string>) => boolean {
  const references = written.map((each) => each.replace(/^(?:\.\/)?fields\/|\/+$|\.md$/g, ""));
  const ids = references.flatMap((reference) => {
    const meant = field.resolve(reference);
    // An id outranks a name, so a new chunk with that id would otherwise take the denial for itself.
    return denies ? [...meant, ...field.named(reference)] : meant.length === 1 ? meant : [];
  });
  const known = new Map<string, boolean>();
  return (reached) => [...reached].some((id) => memo(known, id, () => ids.includes(id) || isAmong(references, id)));
}

/** Undefined when no policy limits that. `field` is the run's start, so no dispatch can change what a rule means. */
export function scopeRule(field: Field, { policies }: Terms, kind: "read" | "write"): ScopeRule | undefined {
  const rules = policies.flatMap((binding) => {
    const { read, write } = binding.policy.rules;
    // As in a boundary, what may be written may be read.
    const limit: Limit | undefined =
      kind === "write" ? write : read && { ...read, allow: read.allow && [...read.allow, ...(write?.allow ?? [])] };
    return limit
      ? {
          binding,
          allows: limit.allow && matcher(field, limit.allow, false),
          denies: matcher(field, limit.deny ?? [], true),
        }
      : [];
  });
  if (rules.length === 0) return undefined;
  return (reached, isOwn) =>
    rules.find(({ allows, denies }) => denies(reached) || (!isOwn && allows && !allows(reached)))?.binding;
}

/** Rights less what the policies keep from being read. That is hidden exactly as if it lay outside the boundary. */
export function withinPolicies(rights: Rights, field: Field, terms: Terms): Rights {
  const rule = scopeRule(field, terms, "read");
  return rule ? { ...rights, hides: (reached, isOwn) => rule(reached, isOwn) !== undefined } : rights;
}
