import { resolve } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { isApprovalRecord } from "@fieldwork/governance/policy/approval";
import { admits, isPathAmong } from "@fieldwork/governance/policy/rules";
import type { Binding, Terms } from "@fieldwork/governance/policy/terms";
import type { Repository } from "@fieldwork/store/git/repository";

/** Finds the policy against an agent's change of a file. An `unbounded` one need not be allowed, but can be denied. */
export type PathRule = (path: string, unbounded?: boolean) => Binding | undefined;

/** Whatever the policies say, the rule throws for an approval. */
export function pathRule(repository: Repository, { policies }: Terms): PathRule {
  const bindings = policies.filter(({ policy }) => policy.rules.paths);
  return (path, unbounded) => {
    if (isApprovalRecord(path))
      throw new FieldworkError("POLICY_VIOLATION", `Only a person approves a policy, so ${path} may not be changed.`, {
        file: path,
      });
    if (bindings.length === 0) return undefined;
    // A wide field keeps its records next door, and code above the workspace is known by its path from the top.
    const spellings = new Set([path, path.replace(/^fields\/_generated\/([^/]{2,})\//, "fields/$1/_generated/")]);
    if (path.startsWith("../")) spellings.add(repository.toGit(path));
    // People paste whole paths too.
    const isIn = (list: readonly string[]): boolean =>
      [...spellings].some((each) => isPathAmong(list, each)) ||
      isPathAmong(
        list.filter((glob) => glob.startsWith(`${repository.top}/`)),
        resolve(repository.root, path).slice(1),
      );
    // What belongs to no field is the dispatch's own answer.
    const isOwn = unbounded || /^fields\/_generated\/[^/]\//.test(path);
    return bindings.find(({ policy: { rules } }) => !admits(isOwn ? { deny: rules.paths?.deny } : rules.paths, isIn));
  };
}
