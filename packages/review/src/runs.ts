import { type FieldworkError, groupBy, wasCancelled } from "@fieldwork/core";
import { type Repository, readLog, trailerOf } from "@fieldwork/git";
import { arrivalsIn } from "@fieldwork/ledger/arrivals";
import { type FoundRun, findAllRuns, findRuns, type Target } from "@fieldwork/ledger/find-runs";
import { type MergeState, NOT_MERGED } from "@fieldwork/ledger/merges/merge-state";
import { CONNECTED, RUN_ID, runBranch } from "@fieldwork/ledger/names";
import type { RunRecord } from "@fieldwork/ledger/run-record";
import { readVerdicts, rejectedIn, type Verdict } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { takenBy, wasPicked } from "./selection.ts";

/** Where a run stands with its reviewer. An `empty` run proposed nothing; a `partial` one has work left to judge. */
export type ReviewStatus = "running" | "open" | "empty" | "partial" | "accepted" | "rejected" | "reverted";

export type RunSummary = Omit<RunRecord, "run" | "status" | "tip" | "edits" | "drift"> & {
  id: string;
  branch: string;
  status: ReviewStatus;
  /** How its dispatches ended. */
  outcome: RunRecord["status"];
  commits: number;
  /** Whether it is in the current branch. A run may have been accepted into another. */
  here: boolean;
  /** A person ended it early. Its `outcome` is then `failed`. */
  cancelled?: true;
  /** Each of its findings was settled, which closed it. Its `status` is then `rejected`, or `reverted` if it had been accepted. */
  settled?: true;
  /** How many of its findings were accepted. */
  taken?: Verdict["taken"];
  /** A branch that has the accept of a run that is not here. Only `runs` and `review` look for it. */
  elsewhere?: string;
};

export async function runs(workspace: Workspace): Promise<{ runs: RunSummary[]; notices: string[] }> {
  const notices: string[] = [];
  const tell = ({ message, context }: FieldworkError): unknown => notices.push(`${message} ${context.hint ?? ""}`);
  const [found, verdicts] = await Promise.all([
    findAllRuns(workspace.repository, () => true, tell),
    readVerdicts(workspace.repository),
  ]);
  return { runs: await located(workspace, await summarise(workspace, found, verdicts)), notices };
}

/** Adds `elsewhere`. A verdict outlives a reset, so it does not show that any branch still has the run. */
export async function located({ repository }: Workspace, summaries: RunSummary[]): Promise<RunSummary[]> {
  const isAway = ({ status, here }: RunSummary): boolean => status === "accepted" && !here;
  const sought = summaries.filter(isAway).map(({ id }) => `--grep=${id}`);
  if (sought.length === 0) return summaries;
  const branches = ["--exclude=fieldwork/*", "--branches", "--exclude=*/fieldwork/*", "--remotes"];
  const naming = ["--merges", "--fixed-strings", ...sought, "--source", "--format=%S %s"];
  const log = await repository.git.run(["log", ...naming, "--ignore-missing", ...branches, "^HEAD", "--"]);
  const accepts = [...log.matchAll(/^(\S+) Accept (?:run|dispatch) (\S+)/gm)];
  return summaries.map((run) => {
    if (!isAway(run)) return run;
    const elsewhere = accepts.find(([, , id]) => id?.startsWith(run.id))?.[1];
    return { ...run, elsewhere, taken: elsewhere ? run.taken : undefined };
  });
}

/** Older verdicts have no count. Their fingerprints give it, except that a fix may have several. */
function takenOf(own: readonly Verdict[], here: boolean, commits: number): Verdict["taken"] {
  if (here && !wasPicked(own)) return { count: commits, of: commits };
  const count = Math.min(takenBy(own).size, commits);
  if (count === 0) return undefined;
  return own.findLast(({ verdict }) => verdict !== "rejected")?.taken ?? { count, of: commits };
}

const isConnection = ({ dispatches }: RunRecord): boolean =>
  dispatches.some(({ invocable }) => invocable.startsWith(CONNECTED));

/**
 * Whether an agent's connection wrote more after the commit that was judged. No later run proposes those notes again,
 * so they stay open.
 */
async function wroteAfterVerdict(
  repository: Repository,
  { record, runTip, hasBranch }: FoundRun,
  reviewed: string | undefined,
): Promise<boolean> {
  if (!hasBranch || !reviewed || reviewed === runTip || !isConnection(record)) return false;
  if (!(await repository.isAncestor(reviewed, runTip))) return false;
  const since = await readLog(repository, ["--no-merges", "--"], [runTip, `^${reviewed}`]);
  return since.some((commit) => trailerOf(commit, "Run") === record.run && trailerOf(commit, "Dispatch"));
}

/**
 * A run's status comes from the current branch's history, however it was merged. Verdicts decide only for a run that is
 * not in the branch.
 */
function reviewStatusOf(
  record: RunRecord,
  arrival: MergeState,
  own: readonly Verdict[],
): { status: ReviewStatus; here: boolean } {
  const hasLanded = Object.keys(arrival.files).length > 0;
  const tookSome = takenBy(own).size > 0;
  const verdictOn = (dispatch?: string): Verdict["verdict"] | undefined => {
    const last = own.findLast((each) => each.dispatch === dispatch);
    if (last?.verdict !== "accepted" || own.some(({ accepted }) => accepted.length > 0)) return last?.verdict;
    return own.some(({ at, rejected }) => at === last.at && rejected.length > 0) ? "rejected" : undefined;
  };
  const whole = verdictOn();
  // Services go on finding things after their run was merged, and the next run finds those again.
  const here = hasLanded
    ? arrival.isWhole || whole === "accepted" || (record.watch === true && !isConnection(record))
    : arrival.isWhole && (tookSome || own.length === 0);
  const byParts = (): ReviewStatus => {
    const parts = record.dispatches.filter(({ commits }) => commits > 0).map(({ id }) => verdictOn(id));
    if (parts.length === 0) return record.status === "running" ? "running" : record.drift ? "open" : "empty";
    if (parts.includes(undefined)) return hasLanded || parts.some(Boolean) ? "partial" : "open";
    return parts.includes("accepted") ? "accepted" : "rejected";
  };
  if (record.status === "running" && !record.watch) return { status: "running", here };
  return { status: here ? "accepted" : arrival.wasReverted ? "reverted" : (whole ?? byParts()), here };
}

export async function summarise(
  { repository, store }: Workspace,
  found: readonly (FoundRun & Pick<Target, "rebuiltFrom">)[],
  verdicts: readonly Verdict[],
): Promise<RunSummary[]> {
  const sought = found.filter(({ rebuiltFrom }) => !rebuiltFrom);
  const arrivals = await arrivalsIn(repository, store.status.head, sought, verdicts);
  const byRun = groupBy(verdicts, (verdict) => verdict.run);
  // Settling takes a marker out of the field again, which in history looks like a revert.
  const byHand = rejectedIn(verdicts.filter(({ run }) => !RUN_ID.test(run)));
  const wasSettled = (own: readonly Verdict[]): boolean =>
    takenBy(own).size > 0 && [...takenBy(own)].every((id) => byHand.has(id));
  const summaries: RunSummary[] = [];
  for (const each of found) {
    const { run, status: outcome, tip: _tip, edits: _edits, drift: _drift, ...record } = each.record;
    const own = byRun.get(run) ?? [];
    const { status, here } = reviewStatusOf(each.record, each.rebuiltFrom ?? arrivals.get(run) ?? NOT_MERGED, own);
    const outran = await wroteAfterVerdict(repository, each, own.findLast(({ dispatch }) => !dispatch)?.reviewed);
    const commits = record.dispatches.reduce((sum, dispatch) => sum + dispatch.commits, 0);
    const unfinished = record.dispatches.filter((dispatch) => dispatch.status !== "completed");
    summaries.push({
      id: run,
      branch: runBranch(run),
      status: outran ? "partial" : status,
      outcome,
      commits,
      here,
      cancelled: (outcome === "failed" && unfinished.length > 0 && unfinished.every(wasCancelled)) || undefined,
      settled: (status === "rejected" ? own.at(-1)?.settled : status === "reverted" && wasSettled(own)) || undefined,
      taken: commits > 0 && (status === "accepted" || status === "partial") ? takenOf(own, here, commits) : undefined,
      ...record,
    });
  }
  return summaries;
}

/** Whether git or a git host has merged some of a live run. */
export async function isMerged(
  repository: Repository,
  { run, base }: RunRecord,
  head: string | undefined,
): Promise<boolean> {
  if (head === undefined || head === base) return false;
  const arrivals = await arrivalsIn(repository, head, await findRuns(repository, (id) => id === run), []);
  return Object.keys(arrivals.get(run)?.files ?? {}).length > 0;
}

/** Those of these runs that are in the current branch. */
export async function mergedRuns(repository: Repository, ids: ReadonlySet<string>): Promise<Set<string>> {
  if (ids.size === 0) return new Set();
  const [found, head, verdicts] = await Promise.all([
    findAllRuns(repository, (id) => ids.has(id)),
    repository.commitOf("HEAD"),
    readVerdicts(repository),
  ]);
  const arrivals = await arrivalsIn(repository, head, found, verdicts);
  const isHere = ({ record }: FoundRun): boolean =>
    reviewStatusOf(
      record,
      arrivals.get(record.run) ?? NOT_MERGED,
      verdicts.filter(({ run }) => run === record.run),
    ).here;
  return new Set(found.filter(isHere).map(({ record }) => record.run));
}
