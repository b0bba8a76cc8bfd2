import type { DispatchEvidence, Evidence, EvidencePart, RunEvidence, TraceStep } from "../evidence.ts";

/** Healthy evidence, from which each calibration case departs in one way. */

export const commitOf = (dispatch: string | undefined): NonNullable<DispatchEvidence["commits"]>[number] => ({
  id: "c1",
  dispatch,
  isMerge: false,
  isWithdrawal: false,
});

export const turnsOf = (changes: Partial<DispatchEvidence["turns"]>): DispatchEvidence["turns"] => ({
  requests: 3,
  replies: 3,
  unanswered: 0,
  writes: 1,
  ...changes,
});

export function runWith(account: Partial<DispatchEvidence> = {}, run: Partial<RunEvidence> = {}): Evidence {
  const dispatch = { id: "d", status: "completed", turns: turnsOf({}), commits: [commitOf("d")], ...account };
  return { runs: [{ id: "r", status: "completed", fresh: true, dispatches: [dispatch], missing: [], ...run }] };
}

export const processWith = (changes: Partial<EvidencePart<"processes">[number]>): Evidence => ({
  processes: [{ dispatch: "d", elapsedSeconds: 200, elapsedLimit: 7200, stillSeconds: 1, stillLimit: 180, ...changes }],
});

export const rounds = (count: number, round: (n: number) => TraceStep[]): Evidence => ({
  trace: Array.from({ length: count }, (_, n) => round(n)).flat(),
});
