import { journalledRuns, type LoggedCommit, readLog, trailerOf } from "@fieldwork/git";
import { ownBranches } from "@fieldwork/git/refs/private-refs";
import { checkedOutBranches, moveRefs } from "@fieldwork/git/refs/refs";
import { ARCHIVE, archiveRef, findRuns } from "@fieldwork/ledger/find-runs";
import { dispatchBranch, RUN_FOLDERS } from "@fieldwork/ledger/names";
import { updateRunVisibility } from "@fieldwork/ledger/privacy";
import { withSharingLock } from "@fieldwork/ledger/sharing-lock";
import { readVerdicts, type Verdict } from "@fieldwork/ledger/verdicts";
import { type ReviewStatus, type RunSummary, summarise } from "@fieldwork/review/runs";
import type { Workspace } from "@fieldwork/workspace/workspace";

interface Branch {
  branch: string;
  tip: string;
  /** The ref that holds its commits once it is gone. */
  saved: string;
}

export interface Pruned {
  pruned: { id: string; status: ReviewStatus; branches: Branch[] }[];
  /** Finished runs whose branches are still in use. */
  kept: { id: string; status: ReviewStatus; reason: string }[];
  dry_run: boolean;
}

const FINISHED: ReviewStatus[] = ["accepted", "rejected", "reverted", "empty"];

/** Moves the branches of finished runs into the archive, in one transaction, so no commit is ever without a ref. */
export function prune(workspace: Workspace, dryRun: boolean): Promise<Pruned> {
  const { repository } = workspace;
  return withSharingLock(repository, async () => {
    if (!dryRun) await updateRunVisibility(repository);
    const [found, verdicts, heads, archive, checkedOut] = await Promise.all([
      findRuns(repository),
      readVerdicts(repository),
      ownBranches(repository, ...RUN_FOLDERS),
      repository.refs(ARCHIVE),
      checkedOutBranches(repository),
    ]);
    const live = journalledRuns(repository);
    const result: Pruned = { pruned: [], kept: [], dry_run: dryRun };
    for (const run of await summarise(workspace, found, verdicts)) {
      const { id, status } = run;
      const branches = [run.branch, ...run.dispatches.map((dispatch) => dispatchBranch(dispatch.id))].flatMap(
        (branch) => {
          const tip = heads.get(branch)?.tip;
          return tip ? { branch, tip, saved: archiveRef(branch) } : [];
        },
      );
      if (!FINISHED.includes(status) || live.has(id) || branches.length === 0) continue;
      const inUse = branches.find(({ branch }) => checkedOut.has(branch));
      const reason = inUse
        ? `${inUse.branch} is checked out`
        : await unmergedWork(workspace, run, branches, verdicts, archive);
      if (reason) result.kept.push({ id, status, reason });
      else result.pruned.push({ id, status, branches });
    }
    const moves = result.pruned
      .flatMap(({ branches }) => branches)
      .flatMap(({ branch, tip, saved }) => [
        { ref: saved, from: archive.get(saved), to: tip },
        { ref: heads.get(branch)?.ref ?? "", from: tip },
      ]);
    if (!dryRun) await moveRefs(repository, moves);
    return result;
  });
}

/**
 * Why a run's branches must stay: they hold a person's commit that is neither judged nor merged, or have diverged from
 * the archive.
 */
async function unmergedWork(
  { repository, store }: Workspace,
  run: RunSummary,
  branches: readonly Branch[],
  verdicts: readonly Verdict[],
  archive: ReadonlyMap<string, string>,
): Promise<string | undefined> {
  for (const { branch, tip, saved } of branches) {
    const earlier = archive.get(saved);
    if (earlier && !(await repository.isAncestor(earlier, tip))) return `${branch} has diverged from ${saved}`;
  }
  const judged = verdicts.flatMap((verdict) => (verdict.run === run.id ? verdict.reviewed : []));
  const tips = branches.map(({ tip }) => tip);
  const byHandOutside = async (...more: (string | undefined)[]): Promise<LoggedCommit | undefined> => {
    const settled = [run.base, run.snapshot, ...judged, ...more].flatMap((id) => (id ? `^${id}` : []));
    const log = await readLog(repository, ["--no-merges", "--"], [...tips, ...settled]);
    return log.find((commit) => trailerOf(commit, "Run") !== run.id);
  };
  // Leaving out what `HEAD` has walks all the history since the run, so that is done only when it can matter.
  const byHand = (await byHandOutside()) && (await byHandOutside(store.status.head));
  return byHand && `commit ${byHand.id.slice(0, 7)} by ${byHand.author.name} is neither merged nor reviewed`;
}
