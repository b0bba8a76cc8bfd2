import type { FieldworkError } from "@fieldwork/core/errors";
import { memo } from "@fieldwork/core/memo";
import { readObjects } from "@fieldwork/store/git/objects";
import { commitsOnlyIn } from "@fieldwork/store/git/refs";
import type { Repository } from "@fieldwork/store/git/repository";
import { CONNECTED, runBranch, runRecordPath } from "../run/names.ts";
import { type RunRecord, readRunRecord } from "../run/record.ts";
import type { Workspace } from "../workspace.ts";
import { type FoundRun, findRuns } from "./locate.ts";
import { readVerdicts, type Verdict } from "./verdicts.ts";

/** Where a run stands with its reviewer. An `empty` run proposed nothing; a `partial` one has dispatches left to judge. */
export type Standing = "running" | "open" | "empty" | "partial" | "accepted" | "rejected" | "reverted";

export type RunSummary = Omit<RunRecord, "run" | "status"> & {
  id: string;
  branch: string;
  status: Standing;
  /** How its dispatches ended. */
  outcome: RunRecord["status"];
  commits: number;
  /** Whether it is in the current branch. A run may have been accepted into another. */
  here: boolean;
};

export async function runs(workspace: Workspace): Promise<{ runs: RunSummary[]; notices: string[] }> {
  const notices: string[] = [];
  const tell = ({ message, context }: FieldworkError): unknown => notices.push(`${message} ${context.hint ?? ""}`);
  const [found, verdicts] = await Promise.all([
    findRuns(workspace.repository, undefined, tell),
    readVerdicts(workspace.repository),
  ]);
  return { runs: await summarise(workspace, found, verdicts), notices };
}

/** The connections that wrote on while they were being judged. Unlike a service's findings, nothing proposes those notes again. */
async function outrunVerdicts(
  repository: Repository,
  found: readonly FoundRun[],
  verdicts: readonly Verdict[],
): Promise<Set<string>> {
  const judged = found.flatMap(({ record, runTip }) => {
    const isConnection = record.dispatches.some(({ invocable }) => invocable.startsWith(CONNECTED));
    const reviewed =
      isConnection && verdicts.findLast(({ run, dispatch }) => run === record.run && !dispatch)?.reviewed;
    return reviewed && reviewed !== runTip ? { record, reviewed } : [];
  });
  const earlier = await readObjects(
    repository,
    judged.map(({ record, reviewed }) => `${reviewed}:${repository.toGit(runRecordPath(record.run))}`),
  );
  const commits = ({ dispatches }: RunRecord): number => dispatches.reduce((sum, each) => sum + each.commits, 0);
  const grown = judged.filter(
    ({ record }, at) => earlier[at] && commits(record) > commits(readRunRecord(record.run, earlier[at])),
  );
  return new Set(grown.map(({ record }) => record.run));
}

/**
 * A merge, a squash and a rebase all bring the run's record to the current branch, so its presence there shows that
 * the run was accepted, whoever merged it and wherever.
 */
export async function summarise(
  { repository, store }: Workspace,
  found: readonly FoundRun[],
  verdicts: readonly Verdict[],
): Promise<RunSummary[]> {
  const { head } = store.status;
  const [outrun, records] = await Promise.all([
    outrunVerdicts(repository, found, verdicts),
    head
      ? readObjects(
          repository,
          found.map(({ record }) => `${head}:${repository.toGit(runRecordPath(record.run))}`),
        )
      : [],
  ]);
  // A run that was merged, and whose record has gone since, was reverted.
  const absent = found.flatMap(({ runTip }, at) => (records[at] ? [] : runTip));
  const unmerged = new Set(head ? await commitsOnlyIn(repository, absent, [head]) : absent);
  const byRun = new Map<string, Verdict[]>();
  for (const verdict of verdicts) memo(byRun, verdict.run, () => []).push(verdict);
  return found.map(({ record: { run, status, ...record }, runTip }, at) => {
    const own = byRun.get(run) ?? [];
    const whole = own.findLast(({ dispatch }) => dispatch === undefined)?.verdict;
    const parts = record.dispatches
      .filter(({ commits }) => commits > 0)
      .map(({ id }) => own.findLast(({ dispatch }) => dispatch === id)?.verdict);
    const byParts = (): Standing => {
      if (parts.length === 0) return status === "running" ? status : "empty";
      if (parts.includes(undefined)) return own.length > 0 ? "partial" : "open";
      return parts.includes("accepted") ? "accepted" : "rejected";
    };
    const standing =
      status === "running" && !record.watch
        ? status
        : records[at]
          ? "accepted"
          : unmerged.has(runTip)
            ? (whole ?? byParts())
            : "reverted";
    const commits = record.dispatches.reduce((sum, dispatch) => sum + dispatch.commits, 0);
    return {
      id: run,
      branch: runBranch(run),
      status: outrun.has(run) ? "partial" : standing,
      outcome: status,
      commits,
      here: records[at] !== undefined,
      ...record,
    };
  });
}
