import { memo } from "@fieldwork/core";
import type { Evidence, EvidencePart } from "../evidence.ts";
import { findLoop } from "../loops.ts";
import { cases, type Violation, type Wire } from "../wire.ts";
import { rounds } from "./samples.ts";

/** A program repeats itself cheaply and often on purpose, so it is given longer than an agent. */
export const STREAK = { steps: 12, seconds: 10, writes: 500 };
/** A write stays in history and takes a reviewer's time, so the same one is stopped long before the same request is. */
export const COPIES = 25;
/** How often one change must have been made, and undone by somebody else. */
export const UNDOINGS = 5;
const MOST_ROUNDS = 200;
/** Where a dispatch keeps what belongs to no field, such as a log of its own. */
const OWN_SCOPE = /^fields\/(?:_generated\/.\/|runs\/)/;

function inTrace({ trace = [] }: Evidence): Violation[] {
  const loop = findLoop(trace);
  return loop ? [{ condition: "cycle", message: `At step ${loop.at}: ${loop.message}`, line: loop.at }] : [];
}

function inStreak({ streak }: Evidence): Violation[] {
  if (!streak) return [];
  const { dispatch, steps, distinct, writes, seconds, siblingAtWork } = streak;
  const isLong = steps >= Math.max(STREAK.steps, 2 * distinct) && seconds >= STREAK.seconds;
  if (writes < Math.max(STREAK.writes, 3 * distinct) && !(isLong && (writes > 0 || !siblingAtWork))) return [];
  const what =
    distinct === 1 ? "the same step with the same result" : `the same ${distinct} steps with the same results`;
  return [
    { condition: "repeats", message: `It took ${what}, ${steps} times in ${seconds} s.`, dispatches: [dispatch] },
  ];
}

function inCopies({ copies }: Evidence): Violation[] {
  if (!copies || copies.times < COPIES) return [];
  const message = `It wrote the same thing ${copies.times} times.`;
  return [{ condition: "repeats", message, dispatches: [copies.dispatch] }];
}

/**
 * Finds dispatches that undo each other. It compares blobs, not paths, because a placement that is made again gets a
 * new file.
 */
function inEdits({ edits = [] }: Evidence): Violation[] {
  const byBlob = new Map<string, Record<"before" | "after", EvidencePart<"edits">>>();
  for (const edit of edits) {
    for (const side of ["before", "after"] as const) {
      const blob = edit[side];
      if (blob === undefined) continue;
      memo(byBlob, blob, () => ({ before: [], after: [] }))[side].push(edit);
    }
  }
  for (const { after: made, before: removed } of byBlob.values()) {
    const makers = new Set(made.map(({ dispatch }) => dispatch));
    const undone = removed.filter(({ dispatch }) => !makers.has(dispatch));
    if (made.length < UNDOINGS || undone.length < UNDOINGS) continue;
    const undoers = new Set(undone.map(({ dispatch }) => dispatch));
    // Two dispatches that pass a flag back and forth while they also add new work are taking turns, which is no loop.
    const isProgress = ({ dispatch, path, after = "" }: EvidencePart<"edits">[number]): boolean =>
      (makers.has(dispatch) || undoers.has(dispatch)) && byBlob.get(after)?.after.length === 1 && !OWN_SCOPE.test(path);
    if (edits.filter(isProgress).length >= undone.length - 1) continue;
    const message = `${[...makers].join(" and ")} made the same change to ${made[0]?.path} ${made.length} times, and ${[...undoers].join(" and ")} undid it ${undone.length} times.`;
    return [{ condition: "undoing", message, dispatches: [...makers, ...undoers].sort() }];
  }
  return [];
}

function inRounds({ rounds = {} }: Evidence): Violation[] {
  const dispatches = Object.keys(rounds).filter((dispatch) => (rounds[dispatch] ?? 0) >= MOST_ROUNDS);
  const message = `${dispatches.join(" and ")} have each answered the other's writes ${MOST_ROUNDS} times since anybody's last edit.`;
  return dispatches.length > 1 ? [{ condition: "rally", message, dispatches }] : [];
}

const streakWith = (changes: Partial<EvidencePart<"streak">>): Evidence => ({
  streak: { dispatch: "d", steps: 100, distinct: 1, writes: 0, seconds: 11, siblingAtWork: false, ...changes },
});
const toggling = (undoer: string): Evidence => ({
  edits: Array.from({ length: UNDOINGS }, () => [
    { dispatch: "a", commit: "c", path: "fields/ops/x.md", before: "off", after: "on" },
    { dispatch: undoer, commit: "c", path: "fields/ops/x.md", before: "on", after: "off" },
  ]).flat(),
});
const PENDING = { action: "get status", observation: "pending" };

export const livelock: Wire = {
  name: "livelock",
  invariant:
    "Work brings something new: no request or cycle repeats with the same results, and no two programs undo each other.",
  source: "Each request and reply on a program's pipes, and the blobs of its commits in git.",
  window: "The last 4,096 requests of a process, and the last 400 commits of a run.",
  limits: "A loop that words each step anew, or whose results hold a counter or a time, looks like progress.",
  phases: ["live"],
  rung: "summon",
  stopLine: "runaway",
  parks: true,
  check: (evidence) => [inTrace, inStreak, inCopies, inEdits, inRounds].flatMap((look) => look(evidence)),
  incidents: cases({
    "the same call and result": rounds(3, () => [{ action: "open config", observation: "no such file" }]),
    "polling for ever with no pause": rounds(10, () => [PENDING]),
    "a cycle of seven steps": rounds(21, (n) => [{ action: `open file ${n % 7}`, observation: `text ${n % 7}` }]),
    "one edit that never changes the failure": rounds(3, () => [
      { action: "edit line 7", observation: "saved" },
      { action: "run tests", observation: "1 failed" },
    ]),
    "the same note again and again": { copies: { dispatch: "d", times: COPIES } },
    "polling a field in which nobody works": streakWith({}),
    "a refused write, sent again and again": streakWith({ steps: 500, writes: 500, seconds: 0.2 }),
    "two dispatches undoing each other": toggling("b"),
    "two services answering each other": { rounds: { a: MOST_ROUNDS, b: MOST_ROUNDS } },
  }),
  controls: cases({
    "polls with changing results": rounds(20, (n) => [{ ...PENDING, observation: `${5 * n}%` }]),
    "polls whose result moves slowly": rounds(40, (n) => [{ ...PENDING, observation: `${Math.floor(n / 5)}0%` }]),
    "polls under a declared wait": rounds(20, () => [{ ...PENDING, wait: true }]),
    "polls with a sleep between": rounds(20, () => [PENDING, { action: "sleep 30", observation: "" }]),
    "a test that fails after each different edit": rounds(20, (n) => [
      { action: `edit line ${n}`, observation: "saved" },
      { action: "run tests", observation: "1 failed" },
    ]),
    "polling while a sibling works": streakWith({ siblingAtWork: true }),
    "a few notes that are alike": { copies: { dispatch: "d", times: COPIES - 1 } },
    "a burst of equal queries": streakWith({ steps: 5000, seconds: 3 }),
    "a dispatch that sets and clears its own flag": toggling("a"),
    "one pass over many findings that stand already": streakWith({
      steps: 600,
      distinct: 600,
      writes: 600,
      seconds: 1,
    }),
    "a flag that goes back and forth while jobs are done": {
      edits: toggling("b").edits?.flatMap((edit, n) => [
        edit,
        { ...edit, path: `fields/ops/job-${n}.md`, before: undefined, after: `job ${n}` },
      ]),
    },
    "a service that follows a busy one": { rounds: { a: MOST_ROUNDS, b: 1 } },
  }),
};
