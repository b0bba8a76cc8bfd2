import * as z from "zod/mini";

const [text, count, flag] = [z.string(), z.number(), z.boolean()];
const maybe = z.optional;

/** One thing that an agent did, and what came back. `wait` declares that it is waiting on purpose. */
export const traceStepSchema = z.object({ action: text, observation: text, wait: maybe(flag) });

/** A running dispatch's latest requests, back to the last one that brought a new reply. */
const streak = z.object({
  dispatch: text,
  steps: count,
  distinct: count,
  writes: count,
  seconds: count,
  /** Another dispatch is at work, so there is something to poll for. */
  siblingAtWork: flag,
});

/** One file of one commit, by its blobs. */
const edit = z.object({ dispatch: text, commit: text, path: text, before: maybe(text), after: maybe(text) });

const runningProcess = z.object({
  dispatch: text,
  pid: maybe(count),
  /** Since it started or, for a service, since it was last woken. */
  elapsedSeconds: count,
  elapsedLimit: count,
  /** Since it last made a request, printed, used the processor or had a reason to wait. */
  stillSeconds: count,
  stillLimit: count,
});

const code = z.object({ name: text, dispatch: maybe(text), loaded: text, source: text, changed: z.array(text) });

const commit = z.object({ id: text, dispatch: maybe(text), isMerge: flag, isWithdrawal: flag });

/** What a run's record claims of one dispatch, beside the first-parent history of its branch. */
const dispatchEvidence = z.object({
  id: text,
  status: text,
  parent: maybe(text),
  turns: maybe(z.object({ requests: count, replies: count, unanswered: count, writes: count })),
  /** Absent when the branch, or a commit of it, is. */
  commits: maybe(z.array(commit)),
});

const run = z.object({
  id: text,
  status: text,
  /** The run has only just ended, so nobody has had a reason to edit or prune its branches. */
  fresh: flag,
  dispatches: z.array(dispatchEvidence),
  /** The commits that the record names and that git lacks. */
  missing: z.array(text),
});

const amounts = z.object({ usd: count, tokens: count });

/**
 * What the wires look at. Each phase gathers only some parts, and a wire whose part is absent stays silent. A report
 * keeps it, which is what lets a closed incident become a calibration case.
 */
export const evidenceSchema = z.partial(
  z.object({
    trace: z.array(traceStepSchema),
    streak,
    /** How often a dispatch has written one note or placement, whatever it was called. */
    copies: z.object({ dispatch: text, times: count }),
    edits: z.array(edit),
    /** For each service, how often it has been woken and has written since the person's last edit. */
    rounds: z.record(text, count),
    processes: z.array(runningProcess),
    code: z.array(code),
    spending: z.object({ spent: amounts, limit: amounts, refused: z.record(text, count) }),
    /**
     * Changes to the person's checkout. No file is named, since reports are shared and a draft's name may be private.
     * `party` is the program and the clone.
     */
    checkout: z.object({
      run: text,
      dispatches: z.array(text),
      party: text,
      changes: count,
      harms: z.array(text),
      knewTheWay: flag,
    }),
    runs: z.array(run),
    acceptance: z.object({ id: text, reviewed: text, tip: text }),
    /** Frozen records that are no longer as they were written. */
    tampered: z.array(z.object({ file: text, fate: z.enum(["changed", "removed"]), where: text })),
    /** Each trip's records in the ledger, oldest first. */
    lives: z.array(z.object({ trip: text, reported: flag, steps: z.array(text) })),
    states: z.array(z.object({ file: text, key: text, value: text, alphabet: z.array(text) })),
    /** Never the credential itself. `mark` is too short to give it away, and only tells one from another. */
    credentials: z.array(z.object({ file: text, line: count, kind: text, mark: text })),
    /** What one command of a connected agent changed against its policies, each in a sentence. */
    breaches: z.array(z.object({ agent: text, session: text, changes: z.array(text) })),
    /** For users' own wires: each changed file, with null where it is absent. */
    files: z.array(z.object({ path: text, before: z.nullable(text), after: z.nullable(text) })),
  }),
);

export type Evidence = z.infer<typeof evidenceSchema>;
export type TraceStep = z.infer<typeof traceStepSchema>;
export type EvidencePart<Name extends keyof Evidence> = NonNullable<Evidence[Name]>;
export type RunEvidence = z.infer<typeof run>;
export type DispatchEvidence = z.infer<typeof dispatchEvidence>;
