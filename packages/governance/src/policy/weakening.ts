import { isDeepStrictEqual } from "node:util";
import type { Policy } from "./policy.ts";
import { BUDGETS, LIMITED, type Limit } from "./rules.ts";
import { ownPolicy, type Rulebook } from "./terms.ts";

/** A rulebook as a flat list of policies. An adopted policy appears again, as a rule of the adopting agent's file. */
export function flattened({ policies, agents }: Pick<Rulebook, "policies" | "agents">): Policy[] {
  const own = [...agents.values()].flatMap((agent) => [
    ...(Object.keys(agent.rules).length > 0 ? [ownPolicy(agent)] : []),
    ...policies
      .filter(({ id }) => agent.policies.includes(id))
      .map((policy) => ({ ...policy, file: agent.file, agents: [agent.name], except: undefined })),
  ]);
  return [...policies, ...own];
}

const within = (some: readonly string[] = [], all: readonly string[] = []): boolean =>
  some.every((each) => all.includes(each));

/** Whether `list` matches all that `other` does. Exceptions depend on order, so all up to the last must be the same. */
function covers(list: readonly string[] = [], other: readonly string[] = []): boolean {
  const end = list.findLastIndex((each) => each.startsWith("!")) + 1;
  return within(other, list) && list.slice(0, end).every((each, at) => each === other[at]);
}

const isAsNarrow = (now: Limit = {}, was: Limit = {}): boolean =>
  covers(now.deny, was.deny) && (!was.allow || (now.allow !== undefined && covers(was.allow, now.allow)));

const isAsLow = (now = Infinity, was = Infinity): boolean => now <= was;
const words = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Whether `now` certainly forbids all that `was` did, to all whom it bound. Reworded prose counts as weaker. */
export function keeps(now: Policy, was: Policy): boolean {
  const [a, b, text] = [now.rules, was.rules, words(now.text)];
  return (
    (!now.agents || (was.agents !== undefined && within(was.agents, now.agents))) &&
    within(now.except, was.except) &&
    ([...LIMITED, "talk"] as const).every((key) => isAsNarrow(a[key], b[key])) &&
    BUDGETS.every((kind) => isAsLow(a.budget?.[kind], b.budget?.[kind])) &&
    (["max_messages", "max_chars"] as const).every((key) => isAsLow(a.talk?.[key], b.talk?.[key])) &&
    (["unasked", "off_record"] as const).every((key) => b.talk?.[key] !== false || a.talk?.[key] === false) &&
    (!b.blind || isDeepStrictEqual(a.blind, b.blind)) &&
    was.text.split("\n").every((line) => text.includes(words(line)))
  );
}
