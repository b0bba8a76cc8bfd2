import { memo } from "@fieldwork/core";
import type { TraceStep } from "./evidence.ts";

/** How often each step of a stretch must have been taken, with the same result, for the stretch to be a loop. */
const ROUNDS = {
  /** Once is work, and twice is a retry. */
  working: 3,
  /** Polling something that reports being in progress, or whose result has changed before. */
  polling: 10,
  /** An agent that sleeps between polls costs little, and may be waiting for a slow job. */
  waiting: 200,
};
/** How many steps back a loop may begin. */
const WINDOW = 2000;

const SLEEPS = /^\W*(?:sleep|wait)(?![a-z])|(?<![a-z])sleep\W{1,4}\d|"(?:tool|name|type)": ?"(?:sleep|wait)/i;
/** An agent that edits in each round is not polling, however long it pauses. */
const EDITS =
  /^\W*(?:\w+\W+)?(?:\w*edit|write|\w*replace|\w*patch|revert|undo)(?![a-z])|"(?:tool|name)": ?"(?:edit|write)/i;
const READS = /^\W*(?:\w+\W+)?(?:read|view|open|cat|grep|rg|glob|sed|head|tail|git diff)(?![a-z])/i;
const UNDER_WAY = /\b(?:pending|queued|running|processing|in.progress|waiting|not ready|starting|building)\b|\d%/i;
/** A longer result is a listing or a log, whose words say nothing about its state. */
const STATUS_CHARS = 200;
const FAILURE =
  /(?<!\b(?:0|no) )(?:\bfail(?:ed|ing|ures?)?|errors?|exception)\b(?!:? 0\b)|\b(?:traceback|fatal|panic|denied|refused|cannot|timed out|not (?:ok|found)|no (?:such|rule)|exit(?:ed with)? (?:code|status):? [1-9])/i;

export interface Loop {
  /** The step at which it became certain, from 1. */
  at: number;
  message: string;
}

interface Seen {
  /** Shared by all the steps with this action and this result. */
  same: { total: number };
  waits: boolean;
  polls: boolean;
  edits: boolean;
}

/** Whether a step failed. A file may well contain the word "error", so a read fails only if its result opens like one. */
export const isFailure = ({ action, observation }: TraceStep): boolean =>
  FAILURE.test(observation) &&
  (!READS.test(action) || /^.{0,40}(?:failed|error):|no such|not found/i.test(observation.slice(0, STATUS_CHARS)));

/**
 * Finds the first point at which an agent's latest steps are only the same few, with the same results, in any order. A
 * single new step counts as progress: a test that fails after each different edit is no loop.
 */
export function findLoop(steps: readonly TraceStep[]): Loop | undefined {
  const resultsOf = new Map<string, Map<string, Seen["same"]>>();
  const seen: Seen[] = [];
  for (const [at, { action, observation, wait }] of steps.entries()) {
    const results = memo(resultsOf, action, () => new Map<string, Seen["same"]>());
    const same = memo(results, observation, () => ({ total: 0 }));
    const moved = ++same.total === 1 && results.size > 1;
    const saysSo = observation.length <= STATUS_CHARS && UNDER_WAY.test(observation) && !FAILURE.test(observation);
    const polls = saysSo || (steps[at - 1]?.action === action && (moved || seen.at(-1)?.polls === true));
    seen.push({ same, waits: wait === true || SLEEPS.test(action), polls, edits: EDITS.test(action) });
    const message = loopAtEnd(seen);
    if (message) return { at: at + 1, message };
  }
  return undefined;
}

function loopAtEnd(seen: readonly Seen[]): string | undefined {
  const counts = new Map<Seen["same"], number>();
  /** How many of the stretch's different steps it holds at least so often. */
  const reaching: number[] = [];
  let [waits, polls, edits] = [false, false, false];
  for (let back = 1; back <= WINDOW; back++) {
    const step = seen.at(-back);
    if (!step || step.same.total < ROUNDS.working) break;
    const count = (counts.get(step.same) ?? 0) + 1;
    counts.set(step.same, count);
    reaching[count] = (reaching[count] ?? 0) + 1;
    waits ||= step.waits;
    polls ||= step.polls;
    edits ||= step.edits;
    const rounds = ROUNDS[edits ? "working" : waits ? "waiting" : polls ? "polling" : "working"];
    if (reaching[rounds] === counts.size)
      return counts.size === 1
        ? `The same action gave the same result ${rounds} times running.`
        : `The same ${counts.size} steps gave the same results ${rounds} times, with nothing new between.`;
  }
  return undefined;
}
