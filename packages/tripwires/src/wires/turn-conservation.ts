import type { DispatchEvidence } from "../evidence.ts";
import { cases, type Wire } from "../wire.ts";
import { commitOf, runWith, turnsOf } from "./samples.ts";

function faultOf({ id, turns, commits }: DispatchEvidence): string | undefined {
  if (!turns) return undefined;
  const { requests, replies, unanswered, writes } = turns;
  if (requests !== replies + unanswered)
    return `${id} made ${requests} requests, but got ${replies} replies and left ${unanswered} behind when it ended.`;
  const made = commits?.filter((commit) => commit.dispatch === id && !commit.isMerge && !commit.isWithdrawal).length;
  return made !== undefined && made < writes
    ? `${id} had ${writes} writes acknowledged, but its branch holds ${made}.`
    : undefined;
}

export const turnConservation: Wire = {
  name: "turn-conservation",
  invariant: "Every request gets one reply, and every acknowledged write is a commit on its program's branch.",
  source: "The counts in the run's record, against its branches as a second git implementation reads them.",
  window: "A whole run, once it has ended.",
  limits: "It counts commits, and does not compare their content with what was asked for.",
  phases: ["run"],
  rung: "summon",
  stopLine: "integrity",
  check: ({ runs = [] }) =>
    runs.flatMap(({ id: run, fresh, dispatches }) =>
      dispatches.flatMap((account) => {
        const message = fresh ? faultOf(account) : undefined;
        return message ? { condition: account.id, message, run, dispatches: [account.id] } : [];
      }),
    ),
  incidents: cases({
    "an acknowledged write that never reached the branch": runWith({ turns: turnsOf({ writes: 2 }) }),
    "a request that was never answered": runWith({ turns: turnsOf({ replies: 2 }) }),
    "a request that was answered twice": runWith({ turns: turnsOf({ replies: 4 }) }),
  }),
  controls: cases({
    "a run that adds up": runWith(),
    "a process that left before its reply": runWith({ turns: turnsOf({ replies: 2, unanswered: 1 }) }),
    "a merge of a sibling's work": runWith({ commits: [commitOf("d"), { ...commitOf("d"), isMerge: true }] }),
  }),
};
