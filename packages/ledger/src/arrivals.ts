import { digest } from "@fieldwork/core/fingerprint";
import { memo } from "@fieldwork/core/memo";
import { shallowEnds } from "@fieldwork/git/commit-pages";
import { Remembered } from "@fieldwork/git/disk-cache";
import { readLog } from "@fieldwork/git/log";
import type { Repository } from "@fieldwork/git/repository";
import * as z from "zod/mini";
import { type Arrival, arrival, follow, NOT_ARRIVED, readStep, type Sought } from "./arrival.ts";
import { linesOf, readEdits } from "./edits.ts";
import type { FoundRun } from "./find-runs.ts";
import type { Edit } from "./run-record.ts";
import type { Verdict } from "./verdicts.ts";

/** An arrival holds for the history of `head`, as long as the `terms` on which it was sought stay the same. */
const remembered = z.record(z.string(), z.object({ head: z.string(), terms: z.string(), arrival }));

export type Traced = Pick<FoundRun, "record" | "runTip" | "place">;

/** What has become of each run's work in the history of `head`. Only the commits since the last time are read. */
export async function arrivalsIn(
  repository: Repository,
  head: string | undefined,
  runs: readonly Traced[],
  verdicts: readonly Verdict[],
): Promise<Map<string, Arrival>> {
  const arrivals = new Map(runs.map(({ record }) => [record.run, NOT_ARRIVED]));
  const possible = runs.filter(({ record }) => record.base !== head);
  if (!head || possible.length === 0) return arrivals;
  const accepted = new Set(verdicts.flatMap(({ run, accepted }) => (accepted.length > 0 ? run : [])));
  const ends = [...shallowEnds(repository)];
  const termsOf = ({ record, runTip }: Traced): string => digest([runTip, accepted.has(record.run), ends], 16);
  const memory = new Remembered(repository, "arrivals", remembered);
  const known = memory.read() ?? {};

  const isBehind = new Map<string, Promise<boolean>>();
  const bySince = new Map<string | undefined, Traced[]>();
  for (const run of possible) {
    const last = known[run.record.run];
    const holds =
      last?.terms === termsOf(run) &&
      (last.head === head || (await memo(isBehind, last.head, () => repository.isAncestor(last.head, head))));
    if (holds) arrivals.set(run.record.run, last.arrival);
    if (!holds || last.head !== head) memo(bySince, holds ? last.head : undefined, () => []).push(run);
  }
  for (const [since, group] of bySince) {
    const sought: Sought[] = [];
    for (const run of group) sought.push(await seek(repository, run, accepted.has(run.record.run)));
    // What the oldest run began from is older than every run, and so holds the work of none.
    const floor = since ?? group.reduce((a, b) => (b.record.started < a.record.started ? b : a)).record.base;
    await followAll(repository, [head, ...(floor ? [`^${floor}`] : [])], sought, arrivals);
    for (const run of group)
      known[run.record.run] = { head, terms: termsOf(run), arrival: arrivals.get(run.record.run) ?? NOT_ARRIVED };
  }
  if (bySince.size > 0) memory.write(known);
  return arrivals;
}

async function seek(repository: Repository, { record, runTip, place }: Traced, wasAccepted: boolean): Promise<Sought> {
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

async function followAll(
  repository: Repository,
  range: readonly string[],
  sought: readonly Sought[],
  arrivals: Map<string, Arrival>,
): Promise<void> {
  const steps = (await readLog(repository, ["--topo-order", "--reverse", "--"], range)).map(readStep);
  const untraced = new Set(sought.flatMap(({ run, edits }) => (edits ? [] : run)));
  const paths = new Set([
    ...sought.flatMap(({ run, edits }) => [...(edits?.keys() ?? []), ...Object.keys(arrivals.get(run)?.files ?? {})]),
    ...steps
      .filter(({ named, recorded }) => [...named, ...recorded].some((run) => untraced.has(run)))
      .flatMap(({ commit }) => commit.changes.map(({ path }) => path)),
  ]);
  const telling = steps
    .map((step) => ({ ...step, changes: step.changes.filter(({ path }) => paths.has(path)) }))
    .filter(({ changes, named, reverts }) => changes.length + named.size + reverts.length > 0);
  const lines = await linesOf(
    repository,
    telling.flatMap(({ changes }) => changes),
  );
  for (const each of sought)
    arrivals.set(each.run, await follow(arrivals.get(each.run) ?? NOT_ARRIVED, each, telling, lines));
}
