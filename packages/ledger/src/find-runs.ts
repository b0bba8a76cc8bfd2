import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { refsOf } from "@fieldwork/git/refs/private-refs";
import { missingAmong } from "@fieldwork/git/writer/gc";
import { arrivalsIn, type RunAtTip } from "./arrivals.ts";
import type { MergeState } from "./merges/merge-state.ts";
import { dispatchBranch, RUN_ID, runBranch } from "./names.ts";
import { type RecordPlace, recordsInHistory, recordsOf, type StoredRecord } from "./read-records.ts";
import { rebuildRun } from "./rebuild-run.ts";
import { inferRecord } from "./records/infer-record.ts";
import type { RunRecord } from "./run-record.ts";
import { readVerdicts } from "./verdicts.ts";

export interface FoundRun extends RunAtTip {
  hasBranch: boolean;
  /** The last commit of each dispatch branch that is still there. */
  dispatchTips: Map<string, string>;
}

/** A run, or one dispatch of it. */
export interface Target extends FoundRun {
  dispatch?: string;
  id: string;
  branch: string;
  tip: string;
  /** Set if the run's own commits are gone, so that those at `tip` were rebuilt from this merge state. */
  rebuiltFrom?: MergeState;
}

/** Where `prune` keeps a run's commits once its branches are gone. */
export const ARCHIVE = "refs/fieldwork/archive";

export const archiveRef = (branch: string): string => branch.replace(/^fieldwork/, ARCHIVE);

/** Where the branches of runs may be. Of two copies, the one in the later place counts. */
const PLACES = ["refs/remotes/*/fieldwork", ARCHIVE, ...refsOf("fieldwork")];

type Wanted = (id: string) => boolean;
type OnUnreadable = (error: FieldworkError) => void;

/** The last commits of the runs' branches, and of the dispatches', by id. */
async function branchTips(repository: Repository): Promise<Record<"runs" | "dispatches", Map<string, string>>> {
  const refs = [...(await repository.refs(...PLACES.flatMap((place) => [`${place}/run/*`, `${place}/dispatch/*`])))];
  const rank = (ref: string): number => PLACES.findIndex((place) => ref.startsWith(place.replace(/\*.*/, "")));
  refs.sort(([a], [b]) => rank(a) - rank(b));
  const named = (pattern: RegExp): Map<string, string> =>
    new Map(refs.flatMap(([ref, tip]) => (pattern.exec(ref)?.slice(1) ?? []).map((id) => [id, tip])));
  return { runs: named(new RegExp(`/run/(${RUN_ID.source})$`)), dispatches: named(/\/dispatch\/([^/]+)$/) };
}

export async function findRecord(repository: Repository, run: string): Promise<StoredRecord | undefined> {
  const { runs } = await branchTips(repository);
  return (await recordsOf(repository, runs, (id) => id === run)).get(run);
}

/** Newest first. A run with an unreadable record goes to `onUnreadable`, and the others are still listed. */
function foundIn(
  records: Iterable<Pick<StoredRecord, "run" | "record"> & { place?: RecordPlace }>,
  tips: Awaited<ReturnType<typeof branchTips>>,
  onUnreadable: OnUnreadable = () => undefined,
  judged: ReadonlyMap<string, string> = new Map(),
): FoundRun[] {
  const found = [...records].flatMap(({ run, record, place }) => {
    if (record instanceof FieldworkError) {
      onUnreadable(record);
      return [];
    }
    const dispatchTips = new Map(
      record.dispatches.flatMap(({ id }) => [tips.dispatches.get(id) ?? []].flat().map((tip) => [id, tip])),
    );
    const runTip = tips.runs.get(run) ?? record.tip ?? judged.get(run) ?? "";
    return { record, place, runTip, hasBranch: tips.runs.has(run), dispatchTips };
  });
  return found.sort((a, b) => (a.record.started < b.record.started ? 1 : -1));
}

/** The runs of this workspace that have a branch, and whose ids pass `wanted`. */
export async function findRuns(repository: Repository, wanted: Wanted = () => true): Promise<FoundRun[]> {
  const tips = await branchTips(repository);
  const records = await recordsOf(repository, tips.runs, (id) => tips.runs.has(id) && wanted(id));
  return foundIn(records.values(), tips);
}

/**
 * The runs that have a branch, and those that were judged or merged before it was deleted. A run whose branch was
 * deleted before either is taken to be discarded.
 */
export async function findAllRuns(
  repository: Repository,
  wanted: Wanted,
  onUnreadable?: OnUnreadable,
): Promise<FoundRun[]> {
  const [tips, head, verdicts] = await Promise.all([
    branchTips(repository),
    repository.commitOf("HEAD"),
    readVerdicts(repository),
  ]);
  // A record among the work outlives its branch in the commit that was judged, or in the current branch's history.
  const judged = new Map(verdicts.flatMap(({ run, dispatch, reviewed }) => (dispatch ? [] : [[run, reviewed]])));
  const [records, behind] = await Promise.all([
    recordsOf(repository, new Map([...judged, ...tips.runs]), wanted),
    head ? recordsInHistory(repository, head, (id) => wanted(id) && !tips.runs.has(id)) : [],
  ]);
  const merged = behind.filter(({ run }) => !records.has(run));
  const found = foundIn([...records.values(), ...merged], tips, onUnreadable, judged);
  const isJudged = new Set(verdicts.map(({ run }) => run));
  const isEmpty = ({ status, edits }: RunRecord): boolean => status !== "running" && edits?.length === 0;
  const doubtful = found.filter(({ record, hasBranch }) => !hasBranch && !isJudged.has(record.run) && !isEmpty(record));
  const arrivals = await arrivalsIn(repository, head, doubtful, verdicts);
  return found.filter(({ record }) => {
    const arrival = arrivals.get(record.run);
    return !arrival || arrival.isWhole || arrival.wasReverted || Object.keys(arrival.files).length > 0;
  });
}

/** A run that has only its branch here. It is found only by its name, since it may be another workspace's. */
async function findUnrecorded(repository: Repository, wanted: Wanted): Promise<FoundRun | undefined> {
  const tips = await branchTips(repository);
  const [run, tip] = [...tips.runs].find(([id]) => wanted(id)) ?? [];
  const record = run && tip && (await inferRecord(repository, run, tip));
  return record ? foundIn([{ run, record }], tips)[0] : undefined;
}

const nameIn = (typed: string): string => typed.replace(/^(?:.*\/)?fieldwork\/(?:run|dispatch)\/|^runs\//, "");

async function findMeant(repository: Repository, typed: string): Promise<FoundRun | undefined> {
  if (typed === "last") return (await findAllRuns(repository, () => true))[0];
  const name = nameIn(typed);
  const isMeant = (id: string): boolean => name === id || name.startsWith(`${id}-`) || name === id.slice(9);
  const [recorded] = await findAllRuns(repository, isMeant, (error) => {
    throw error;
  });
  return recorded ?? findUnrecorded(repository, isMeant);
}

/** Takes an id, its random end, a branch name, or `last`. */
export async function findTarget(repository: Repository, typed: string): Promise<Target | undefined> {
  const [name, found] = [nameIn(typed), await findMeant(repository, typed)];
  if (!found) return undefined;
  const { run: id, dispatches } = found.record;
  const isDispatch = name.startsWith(`${id}-`);
  if (isDispatch && !dispatches.some((dispatch) => dispatch.id === name)) return undefined;
  const isGone = !found.hasBranch && (!found.runTip || (await missingAmong(repository, [found.runTip])).size > 0);
  const run = isGone ? await rebuildRun(repository, found) : found;
  if (!run) return undefined;
  if (!isDispatch) return { ...run, id, branch: runBranch(id), tip: run.runTip };
  return {
    ...run,
    dispatch: name,
    id: name,
    branch: dispatchBranch(name),
    tip: (isGone ? undefined : run.dispatchTips.get(name)) ?? run.runTip,
  };
}

/** The one way to start a run that needs no workspace, field or model. */
export const FIRST_RUN = "`fieldwork drift --fix` starts one, if any stale line in your docs has a fix.";

export async function requireTarget(repository: Repository, typed: string): Promise<Target> {
  const target = await findTarget(repository, typed);
  if (target) return target;
  const found = await findMeant(repository, typed);
  if (found && !found.hasBranch)
    throw new FieldworkError(
      "NOT_FOUND",
      `The commits of run ${found.record.run} are gone, and this branch has none of its work.`,
      {
        hint: "If a remote still has its branch, `fieldwork sync` fetches it.",
      },
    );
  if (typed === "last")
    throw new FieldworkError("NOT_FOUND", "There has been no run yet.", {
      hint: FIRST_RUN,
    });
  throw new FieldworkError("NOT_FOUND", `There is no run "${typed}".`, {
    hint: "`fieldwork runs` lists them.",
  });
}
