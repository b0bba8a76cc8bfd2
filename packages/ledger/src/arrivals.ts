import { digest, memo } from "@fieldwork/core";
import { DiskCache, type Repository, readLog } from "@fieldwork/git";
import { shallowEnds } from "@fieldwork/git/history/commit-pages";
import * as z from "zod/mini";
import {
  type MergeState,
  mergeState,
  NOT_MERGED,
  type RunToTrace,
  traceCommit,
  traceRun,
} from "./merges/merge-state.ts";
import type { RecordPlace } from "./read-records.ts";
import { linesOf, readEdits } from "./records/run-edits.ts";
import type { Edit, RunRecord } from "./run-record.ts";
import type { Verdict } from "./verdicts.ts";

/** A cached merge state is valid for the history of `head`, while `terms`, a digest of its other inputs, is unchanged. */
const remembered = z.record(z.string(), z.object({ head: z.string(), terms: z.string(), arrival: mergeState }));

export interface RunAtTip {
  record: RunRecord;
  /** Where its record is. Absent if that was inferred. */
  place?: RecordPlace;
  /** The last commit of the run's branch. Once that is gone, git may no longer have the commit, and it may be unknown. */
  runTip: string;
}

/** How much of each run's work is in the history of `head`. The answers are cached, so only new commits are read. */
export async function arrivalsIn(
  repository: Repository,
  head: string | undefined,
  runs: readonly RunAtTip[],
  verdicts: readonly Verdict[],
): Promise<Map<string, MergeState>> {
  const arrivals = new Map(runs.map(({ record }) => [record.run, NOT_MERGED]));
  const possible = runs.filter(({ record }) => record.base !== head);
  if (!head || possible.length === 0) return arrivals;
  const accepted = new Set(verdicts.flatMap(({ run, accepted }) => (accepted.length > 0 ? run : [])));
  const ends = [...shallowEnds(repository)];
  const termsOf = ({ record, runTip }: RunAtTip): string => digest([runTip, accepted.has(record.run), ends], 16);
  const memory = new DiskCache(repository, "arrivals", remembered);
  const known = memory.read() ?? {};

  const isBehind = new Map<string, Promise<boolean>>();
  const bySince = new Map<string | undefined, RunAtTip[]>();
  for (const run of possible) {
    const last = known[run.record.run];
    const holds =
      last?.terms === termsOf(run) &&
      (last.head === head || (await memo(isBehind, last.head, () => repository.isAncestor(last.head, head))));
    if (holds) arrivals.set(run.record.run, last.arrival);
    if (!holds || last.head !== head) memo(bySince, holds ? last.head : undefined, () => []).push(run);
  }
  for (const [since, group] of bySince) {
    const sought: RunToTrace[] = [];
    for (const run of group) sought.push(await toTrace(repository, run, accepted.has(run.record.run)));
    // No run's work can lie at or before the oldest run's base, so the search stops there.
    const floor = since ?? group.reduce((a, b) => (b.record.started < a.record.started ? b : a)).record.base;
    await traceAll(repository, [head, ...(floor ? [`^${floor}`] : [])], sought, arrivals);
    for (const run of group)
      known[run.record.run] = { head, terms: termsOf(run), arrival: arrivals.get(run.record.run) ?? NOT_MERGED };
  }
  if (bySince.size > 0) memory.write(known);
  return arrivals;
}

async function toTrace(
  repository: Repository,
  { record, runTip, place }: RunAtTip,
  wasAccepted: boolean,
): Promise<RunToTrace> {
  const { run, base } = record;
  const editsNow = async (): Promise<Edit[] | undefined> => {
    const onBranch = runTip && runTip !== record.tip ? await readEdits(repository, record, runTip) : [];
    return onBranch.length > 0 ? onBranch : (record.edits ?? []);
  };
  const edits = place === "work" ? undefined : await editsNow();
  const older = new Map<string, Promise<boolean>>();
  return {
    run,
    edits: edits && new Map(edits.map((edit) => [edit.file, edit])),
    wasAccepted,
    isOlder: async (commit) => base !== null && memo(older, commit, () => repository.isAncestor(commit, base)),
  };
}

async function traceAll(
  repository: Repository,
  range: readonly string[],
  sought: readonly RunToTrace[],
  arrivals: Map<string, MergeState>,
): Promise<void> {
  const steps = (await readLog(repository, ["--topo-order", "--reverse", "--"], range)).map(traceCommit);
  const untraced = new Set(sought.flatMap(({ run, edits }) => (edits ? [] : run)));
  const paths = new Set([
    ...sought.flatMap(({ run, edits }) => [...(edits?.keys() ?? []), ...Object.keys(arrivals.get(run)?.files ?? {})]),
    ...steps
      .filter(({ named, recorded }) => [...named, ...recorded].some((run) => untraced.has(run)))
      .flatMap(({ commit }) => commit.changes.map(({ path }) => path)),
  ]);
  const relevant = steps
    .map((step) => ({ ...step, changes: step.changes.filter(({ path }) => paths.has(path)) }))
    .filter(({ changes, named, reverts }) => changes.length + named.size + reverts.length > 0);
  const lines = await linesOf(
    repository,
    relevant.flatMap(({ changes }) => changes),
  );
  for (const each of sought)
    arrivals.set(each.run, await traceRun(arrivals.get(each.run) ?? NOT_MERGED, each, relevant, lines));
}
