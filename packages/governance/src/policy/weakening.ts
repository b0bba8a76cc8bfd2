import { isDeepStrictEqual } from "node:util";
import type { Policy } from "./policy.ts";
import { BUDGETS, LIMITED, type Limit } from "./rules.ts";
import { ownPolicy, type Rulebook } from "./terms.ts";

/** A rulebook as policies alone, each of which binds by itself. What an agent adopts counts as its own file's. */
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

/** An exception undoes the entries before it, so a list that has any may only grow at its end, and by no exception. */
function covers(list: readonly string[] = [], other: readonly string[] = []): boolean {
  const end = list.findLastIndex((each) => each.startsWith("!")) + 1;
  return within(other, list) && list.slice(0, end).every((each, at) => each === other[at]);
}

const isAsNarrow = (now: Limit = {}, was: Limit = {}): boolean =>
  covers(now.deny, was.deny) && (!was.allow || (now.allow !== undefined && covers(was.allow, now.allow)));

const isAsLow = (now = Infinity, was = Infinity): boolean => now <= was;
const words = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Whether `now` surely forbids all that `was` did, to everyone whom that bound. Prose that is reworded may not. */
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
