import { resolve } from "node:path";
import { FieldworkError, isEngineRecord } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { isEntrenched } from "@fieldwork/governance/policy/approval";
import type { Policy } from "@fieldwork/governance/policy/policy";
import { type Rulebook, termsOf, violation } from "@fieldwork/governance/policy/terms";
import { pathRule } from "@fieldwork/policy/enforcement/path-rules";
import { heldPolicies, heldRules } from "@fieldwork/policy/rulebook/held-rules";
import { isRulePath } from "@fieldwork/policy/rulebook/rule-path";
import { Layout } from "@fieldwork/store/layout";
import type { State } from "@fieldwork/store/store";
import { fileRule } from "../file-rules.ts";
import { realPathOf } from "../setup/paths.ts";
import { type Checkouts, distinct, pathFrom } from "./checkouts.ts";
import type { RuleChanges } from "./follow-rules.ts";
import { describeSettingsFile } from "./settings-files.ts";

/** A file from the workspace. An `unbounded` one need not be allowed, but can be denied. */
export interface WrittenFile {
  path: string;
  unbounded?: boolean;
}

/** Other tools' files may lie beside the policies. Case is ignored, as it is on many disks. */
function isGoverning(path: string): boolean {
  const lower = path.replace(/^(?:policies|fields\/agents)\//i, (folder) => folder.toLowerCase());
  return isEntrenched(lower) || (isRulePath(lower) && new Layout({}).slotOf(lower) !== undefined);
}

function refusalsBy(
  checkout: Repository,
  book: Rulebook,
  states: readonly State[],
  agent: string,
  targets: readonly WrittenFile[],
): [string, unknown][] {
  const terms = termsOf(book, { agent });
  const againstPath = pathRule(checkout, terms, states[0]?.field);
  const byScope = states.map((state) => fileRule(state, terms, "write"));
  const require = ({ path, unbounded }: WrittenFile): void => {
    const what = `${path} may not be changed`;
    if (isEngineRecord(path))
      throw new FieldworkError("POLICY_VIOLATION", `${what}: only Fieldwork writes such records.`);
    // An edit in the checkout would bind at once, with nobody's approval.
    if (isGoverning(path))
      throw new FieldworkError("POLICY_VIOLATION", `${what}: an agent only proposes policies, with the propose tool.`);
    const binding = againstPath(path, unbounded) ?? byScope.map((rule) => rule(path, unbounded)).find(Boolean);
    if (binding) throw violation(binding, what);
  };
  return targets.flatMap((target): [string, unknown][] => {
    try {
      require(target);
      return [];
    } catch (error) {
      return [[target.path, error]];
    }
  });
}

const bookOf = (policies: Policy[]): Rulebook => ({
  policies,
  pending: [],
  agents: new Map(),
  remembered: new Map(),
  faults: [],
});

/**
 * Whether the rules that this event has just followed allow these writes, which saves opening the workspace. They cannot
 * tell where a rule names scopes or another checkout has a say. Nor if there are none, as when the settings are unreadable.
 */
function arePlainlyAllowed(
  { home }: Checkouts,
  checkout: Repository,
  agent: string,
  targets: readonly WrittenFile[],
  { own, held }: RuleChanges,
): boolean {
  const policies = own.filter(({ root }) => root === home.root).map(({ policy }) => policy);
  if (checkout.top !== home.top || policies.length === 0 || held.length > 0) return false;
  if (own.some(({ policy, unreadable }) => unreadable || policy.rules.write)) return false;
  return refusalsBy(checkout, bookOf(policies), [], agent, targets).length === 0;
}

/**
 * The reason why the agent may not change each file, by path. If the policies cannot be read, every file is refused.
 * `earlier` is a commit that still has the deleted notes.
 */
export async function refusalsOf(
  checkouts: Checkouts,
  checkout: Repository,
  agent: string,
  targets: readonly WrittenFile[],
  earlier?: string,
): Promise<Map<string, unknown>> {
  const governing = await checkouts.governing(checkout);
  if (governing.length === 0) {
    const policies = heldPolicies(heldRules(checkout, []));
    return new Map(policies.length > 0 ? refusalsBy(checkout, bookOf(policies), [], agent, targets) : []);
  }
  const [{ inWorkspace }, { readRulebook }] = await Promise.all([
    import("@fieldwork/workspace/workspace"),
    import("@fieldwork/policy/rulebook/rulebook"),
  ]);
  const found: [string, unknown][] = [];
  for (const { root } of governing) {
    const refusals = await inWorkspace(root, async (workspace) => {
      const book = await readRulebook(workspace);
      const { store } = workspace;
      const hasScopes = [...book.policies, ...book.agents.values()].some(({ rules }) => rules.write);
      const states = hasScopes ? [await store.working(), ...(earlier ? [await store.at(earlier)] : [])] : [];
      return refusalsBy(checkout, book, states, agent, targets);
    }).catch((error) => targets.map(({ path }): [string, unknown] => [path, error]));
    found.push(...refusals);
  }
  return new Map(found);
}

/**
 * Throws if a policy forbids the write, and returns a reason if the person must allow it. Files outside the
 * repository's checkouts are not checked.
 */
export async function vetWrites(
  checkouts: Checkouts,
  agent: string,
  named: readonly string[],
  rules: RuleChanges,
): Promise<string | undefined> {
  const files = [...new Set(named.flatMap(spellingsOf))];
  const homes = await Promise.all(files.map((file) => checkouts.holding(file)));
  for (const checkout of distinct(homes)) {
    const own = files.filter((_, at) => homes[at]?.top === checkout.top);
    const targets = own.map((file) => ({ path: pathFrom(checkout.root, file) }));
    if (arePlainlyAllowed(checkouts, checkout, agent, targets, rules)) continue;
    for (const refusal of (await refusalsOf(checkouts, checkout, agent, targets)).values()) throw refusal;
  }
  for (const [at, file] of files.entries()) {
    const what = describeSettingsFile(homes[at] ?? checkouts.home, file);
    if (what) return `${file} ${what}.`;
  }
  return undefined;
}

/** Every spelling of a path that a rule could name: through each symlink or its target, and with `..` resolved before or after the links. */
function spellingsOf(file: string): string[] {
  const plain = resolve(file);
  const above = [...plain.matchAll(/(?<=.)[\\/]/g)].map(
    ({ index }) => realPathOf(plain.slice(0, index)) + plain.slice(index),
  );
  return [...above, realPathOf(plain), realPathOf(file)];
}
