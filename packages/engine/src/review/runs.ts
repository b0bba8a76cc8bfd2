import type { FieldworkError } from "@fieldwork/core/errors";
import { readObjects } from "@fieldwork/store/git/objects";
import { runBranch, runRecordPath } from "../run/names.ts";
import type { RunRecord } from "../run/record.ts";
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
  const [records, mergedTips] = await Promise.all([
    head
      ? readObjects(
          repository,
          found.map(({ record }) => `${head}:${repository.toGit(runRecordPath(record.run))}`),
        )
      : [],
    head ? repository.refs(`--merged=${head}`, "refs/**/run/*") : new Map<string, string>(),
  ]);
  const merged = new Set(mergedTips.values());
  return found.map(({ record: { run, status, ...record }, runTip }, at) => {
    const own = verdicts.filter((verdict) => verdict.run === run);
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
          : merged.has(runTip)
            ? "reverted"
            : (whole ?? byParts());
    const commits = record.dispatches.reduce((sum, dispatch) => sum + dispatch.commits, 0);
    return {
      id: run,
      branch: runBranch(run),
      status: standing,
      outcome: status,
      commits,
      here: records[at] !== undefined,
      ...record,
    };
  });
}
