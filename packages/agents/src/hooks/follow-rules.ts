import { existsSync } from "node:fs";
import { digest } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { GuardFiles, type Rule, ruleTimes, type Turn } from "@fieldwork/policy/rulebook/guard-files";

const KEPT_MS = 7 * 24 * 3600 * 1000;

/** `start` is a person's message, `call` comes before a command, `return` after it, and `step` is any other tool. */
export type TurnEvent = "start" | "step" | "call" | "return" | "end";

const STATES = { start: "turn", step: "turn", call: "call", return: "turn", end: "idle" } as const;

export interface RuleChanges {
  /** Rules that were just found removed, and are now held in force. */
  lost: Rule[];
  /** Held rules that were released during the command, although only a person may do that. */
  released: Rule[];
  /** The rules of these checkouts, for every agent. */
  own: Rule[];
  held: Rule[];
}

/**
 * Compares the rules in force with those at the agent's last event. A rule that was removed while the agent worked is
 * held in force. Rule files are read only if their times have changed.
 */
export async function followTurn(
  checkouts: readonly [Repository, ...Repository[]],
  name: string,
  session: string,
  moment: TurnEvent,
): Promise<RuleChanges> {
  const [home] = checkouts;
  const [turns, holds] = [new GuardFiles(home, "turns"), new GuardFiles(home, "held")];
  if (moment === "start") for (const files of [turns, new GuardFiles(home, "calls")]) files.removeOlderThan(KEPT_MS);
  const last: Turn = turns.read(name) ?? { session, state: "idle", at: 0, stamps: {}, rules: [], held: [], owed: {} };
  const wasAtWork = last.state !== "idle" && moment !== "start";
  const known = holds.names();
  const isGone = (rule: Rule): boolean => moment === "return" && !known.includes(GuardFiles.nameOf(rule));
  const released: Rule[] = [];
  const next: Turn = { ...last, state: STATES[moment], at: Date.now(), stamps: {}, rules: [], held: [] };
  for (const checkout of checkouts.filter(({ top }) => existsSync(top))) {
    const { root } = checkout;
    const isHere = (rule: Rule): boolean => rule.root === root;
    const [before, gone] = [last.rules.filter(isHere), last.held.filter(isHere).filter(isGone)];
    const stamp = digest(ruleTimes(checkout), 16);
    next.stamps[root] = stamp;
    if (stamp === last.stamps[root] && gone.length === 0) {
      next.rules.push(...before);
      continue;
    }
    const [{ ownRules }, { holdLost }] = await Promise.all([
      import("@fieldwork/policy/enforcement/lost-rules"),
      import("@fieldwork/policy/rulebook/held-rules"),
    ]);
    const now = await ownRules(checkout);
    next.rules.push(...now);
    if (wasAtWork) holdLost(home, before, now);
    released.push(...holdLost(home, gone, now));
  }
  const held = holds.entries();
  const wasOwn = new Set(last.rules.map(GuardFiles.nameOf));
  const lost = held.flatMap(([file, rule]) => (wasOwn.has(file) ? rule : []));
  const followed = { lost, released, own: next.rules, held: held.map(([, rule]) => rule) };
  if (next.state === "call") next.held = followed.held;
  turns.write(name, next);
  return followed;
}
