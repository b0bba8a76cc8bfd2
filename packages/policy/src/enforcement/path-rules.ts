import { resolve } from "node:path";
import { type Field, FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { isApprovalRecord } from "@fieldwork/governance/policy/approval";
import { admits, isGlob, isPathAmong } from "@fieldwork/governance/policy/rules";
import type { Binding, Terms } from "@fieldwork/governance/policy/terms";

/** Finds the policy against an agent's change of a file. An `unbounded` one need not be allowed, but can be denied. */
export type PathRule = (path: string, unbounded?: boolean) => Binding | undefined;

/** Whoever denies `.env` or `package-lock.json` means every file of that name, as in `.gitignore`. */
const inEveryFolder = (denied: string): string => (/^(?!!)[^/\\]*\.\w[^/\\]*$/.test(denied) ? `**/${denied}` : denied);

/** The denied entries that name no scope, such as `src` or `*.lock`, and so must mean files. */
export function pathsAmong(denied: readonly string[] = [], field?: Field): string[] {
  const isPath = (entry: string): boolean => {
    const [first = ""] = entry.replace(/^\.?\//, "").split("/");
    return isGlob(first) ? /\.\w+$/.test(entry) : first !== "fields" && field?.resolve(first).length === 0;
  };
  return denied.filter(isPath).map(inEveryFolder);
}

/** The returned rule always throws for an approval record, whatever the policies say. */
export function pathRule(repository: Repository, { policies }: Terms, field?: Field): PathRule {
  const limits = policies.flatMap((binding) => {
    const { paths, write } = binding.policy.rules;
    const deny = [...(paths?.deny ?? []).map(inEveryFolder), ...pathsAmong(write?.deny, field)];
    return paths || deny.length > 0 ? { binding, allow: paths?.allow, deny } : [];
  });
  return (path, unbounded) => {
    if (isApprovalRecord(path))
      throw new FieldworkError("POLICY_VIOLATION", `Only a person approves a policy, so ${path} may not be changed.`, {
        file: path,
      });
    if (limits.length === 0) return undefined;
    // A very large field keeps its records under `fields/_generated/`, and code above the workspace is named from the
    // repository's top.
    const spellings = new Set([path, path.replace(/^fields\/_generated\/([^/]{2,})\//, "fields/$1/_generated/")]);
    if (path.startsWith("../")) spellings.add(repository.toGit(path));
    // A rule may also give an absolute path.
    const isIn = (list: readonly string[]): boolean =>
      [...spellings].some((each) => isPathAmong(list, each)) ||
      isPathAmong(
        list.filter((glob) => glob.startsWith(`${repository.top}/`)),
        resolve(repository.root, path).slice(1),
      );
    // A generated file outside every field is the dispatch's own answer, so allow lists do not apply.
    const isOwn = unbounded || /^fields\/_generated\/[^/]\//.test(path);
    return limits.find(({ allow, deny }) => !admits({ allow: isOwn ? undefined : allow, deny }, isIn))?.binding;
  };
}
