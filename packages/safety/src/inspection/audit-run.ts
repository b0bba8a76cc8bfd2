import { type Repository, readLog, readObjects, trailerOf } from "@fieldwork/git";
import { firstParents } from "@fieldwork/git/history/first-parents";
import { ownBranches, refsOf } from "@fieldwork/git/refs/private-refs";
import { findRecord } from "@fieldwork/ledger/find-runs";
import { dispatchBranch, WITHDRAWS } from "@fieldwork/ledger/names";
import { statesOfRun } from "@fieldwork/ledger/record-format";
import { keysOfRecord, runRecord } from "@fieldwork/ledger/run-record";
import type { DispatchEvidence, Evidence, EvidencePart } from "@fieldwork/tripwires/evidence";

const RECENT_COMMITS = 400;

/** A run as git holds it, its record included. `fresh` says that it has only just ended. */
export async function auditRun(repository: Repository, run: string, fresh: boolean): Promise<Evidence> {
  const [stored, tips] = await Promise.all([
    findRecord(repository, run),
    ownBranches(repository, `${dispatchBranch(run)}-*`),
  ]);
  if (!stored) return fresh ? { runs: [{ id: run, status: "running", fresh, dispatches: [], missing: [] }] } : {};
  const keys = keysOfRecord(stored.content);
  const states = statesOfRun(stored.file, keys);
  const { data: record } = runRecord.safeParse(keys);
  if (!record) return { states };
  const named = [record.base, record.snapshot].flatMap((id) => id ?? []);
  const found = await readObjects(repository, named);
  const dispatches: DispatchEvidence[] = [];
  for (const { id, status, parent, turns, commits: expected } of record.dispatches) {
    const own = tips.get(dispatchBranch(id))?.tip;
    // Under `watch` the snapshot moves on, so the dispatches' branches start from an earlier one.
    const read = own ? await firstParents(repository, own, record.start ?? named.at(-1) ?? "", expected) : undefined;
    const commits = read?.map((commit) => ({
      id: commit.id,
      // After a rebase, a branch also holds the accepted work of other runs.
      dispatch: fresh || trailerOf(commit, "Run") === run ? trailerOf(commit, "Dispatch") : undefined,
      isMerge: commit.parents.length > 1,
      isWithdrawal: trailerOf(commit, WITHDRAWS) !== undefined,
    }));
    dispatches.push({ id, status, parent, turns, commits });
  }
  // A rebase leaves the commits that the run began from to be collected.
  const missing = fresh ? named.filter((_, at) => !found[at]) : [];
  return { states, runs: [{ id: run, status: record.status, fresh, dispatches, missing }] };
}

/** The latest changes of a live run's dispatches, by their blobs. */
export async function recentEdits(repository: Repository, run: string, start: string): Promise<EvidencePart<"edits">> {
  const branches = refsOf(`${dispatchBranch(run)}-*`).map((refs) => `--glob=${refs}`);
  const log = await readLog(repository, [
    "--topo-order",
    "--no-merges",
    `--max-count=${RECENT_COMMITS}`,
    ...branches,
    `^${start}`,
    "--",
  ]);
  return log.flatMap((commit) => {
    const dispatch = trailerOf(commit, "Dispatch");
    if (dispatch === undefined || trailerOf(commit, WITHDRAWS) !== undefined) return [];
    return commit.changes.map(({ path, before, after }) => ({
      dispatch,
      commit: commit.id,
      path,
      before: before?.id,
      after: after?.id,
    }));
  });
}
