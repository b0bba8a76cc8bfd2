import { existsSync } from "node:fs";
import type { Repository } from "@fieldwork/git";
import type { Policy } from "@fieldwork/governance/policy/policy";
import type { Rulebook } from "@fieldwork/governance/policy/terms";
import { flattened, keeps } from "@fieldwork/governance/policy/weakening";
import type { Layout } from "@fieldwork/store/layout";
import { GuardFiles, type Rule, ruleTimes } from "./guard-files.ts";

/** How long a command is assumed to have lasted if no hook reported its end, as when its agent was killed. */
const CALL_MS = 15 * 60_000;

export function rulesOf(
  { root }: Repository,
  book: Pick<Rulebook, "policies" | "agents" | "faults">,
  layout: Layout,
): Rule[] {
  const foldersOf = ({ rules }: Policy): string[] =>
    (rules.write?.deny ?? [])
      .filter((scope) => Object.hasOwn(layout.mounts, scope.split("/")[0] ?? ""))
      .map((scope) => layout.folderOf(scope));
  const unreadable = book.faults.map(({ file, agent }): Rule => {
    const text = "It could not be read, so nobody can tell what it forbade.";
    const policy = { id: file, file, constitution: false, statement: text, text, rules: { paths: { allow: [] } } };
    return { root, policy: { ...policy, agents: agent ? [agent] : undefined }, folders: [], unreadable: true };
  });
  return [...flattened(book).map((policy) => ({ root, policy, folders: foldersOf(policy) })), ...unreadable];
}

/** Whether a rule is still there. A policy may have moved to another file, and an unreadable one may have been fixed. */
const isKept = (was: Rule, now: readonly Rule[]): boolean =>
  now.some(({ policy, folders, unreadable }) =>
    was.unreadable
      ? policy.file === was.policy.file
      : !unreadable && keeps(policy, was.policy) && was.folders.every((folder) => folders.includes(folder)),
  );

/** Holds in force each rule of `before` that is missing from `now`. */
export function holdLost(repository: Repository, before: readonly Rule[], now: readonly Rule[]): Rule[] {
  const files = new GuardFiles(repository, "held");
  const known = files.names();
  const lost = before.filter((rule) => !isKept(rule, now) && !known.includes(GuardFiles.nameOf(rule)));
  for (const rule of lost) files.write(GuardFiles.nameOf(rule), rule);
  return lost;
}

/** The rules that were removed in any checkout while an agent worked, and that this checkout's rules do not replace. */
export function heldRules(repository: Repository, now: readonly Rule[]): Rule[] {
  const { root } = repository;
  for (const [, { state, at, rules }] of new GuardFiles(repository, "turns").entries()) {
    const before = state === "call" ? rules.filter((rule) => rule.root === root && !isKept(rule, now)) : [];
    if (before.length > 0 && ruleTimes(repository).every((time) => time < at + CALL_MS))
      holdLost(repository, before, now);
  }
  const files = new GuardFiles(repository, "held");
  return files.entries().flatMap(([name, rule]) => {
    if (!isKept(rule, now)) return rule;
    if (rule.root === root || !existsSync(rule.root)) files.remove(name);
    return [];
  });
}

export function heldPolicies(rules: readonly Rule[]): Policy[] {
  const policies = rules.map(({ policy, folders }): Policy => {
    const paths = { ...policy.rules.paths, deny: [...(policy.rules.paths?.deny ?? []), ...folders] };
    return { ...policy, superseded: "held", ...(folders.length > 0 && { rules: { ...policy.rules, paths } }) };
  });
  return [...new Map(policies.map((policy) => [JSON.stringify(policy), policy])).values()];
}

/**
 * Releases the held rules of these files. If that was not confirmed at a terminal, an agent's command may have done it,
 * so they are held again when that command ends.
 */
export function release(repository: Repository, paths: readonly string[], attended: boolean): void {
  const [held, turns] = [new GuardFiles(repository, "held"), new GuardFiles(repository, "turns")];
  const isMeant = ({ policy }: Rule): boolean => paths.includes(policy.file) || paths.includes(`${policy.id}.md`);
  for (const [name, turn] of turns.entries()) {
    const others = (rules: Rule[]): Rule[] => rules.filter((rule) => !isMeant(rule));
    const doubted = turn.state === "call" && !attended ? [...turn.held, ...turn.rules].filter(isMeant) : [];
    turns.write(name, { ...turn, stamps: {}, rules: others(turn.rules), held: [...others(turn.held), ...doubted] });
  }
  for (const [name, rule] of held.entries()) if (isMeant(rule)) held.remove(name);
}
