import { FieldworkError } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/store/git/repository";
import { dispatchBranch, RUN_ID, runBranch } from "../run/names.ts";
import type { RunRecord } from "../run/record.ts";
import { recordsAt } from "./records.ts";

export interface FoundRun {
  record: RunRecord;
  /** The last commit of the run's branch. */
  runTip: string;
  /** The last commit of each dispatch branch that is still there. */
  dispatchTips: Map<string, string>;
}

/** A run, or one dispatch of it. */
export interface Target extends FoundRun {
  dispatch?: string;
  id: string;
  branch: string;
  tip: string;
}

/** Where `prune` keeps a run's commits once its branches are gone. */
export const ARCHIVE = "refs/fieldwork/archive";

export const archiveRef = (branch: string): string => branch.replace(/^fieldwork/, ARCHIVE);

/** Where the branches of runs may be. Of two copies, the one in the later place counts. */
const PLACES = ["refs/remotes/*/fieldwork", ARCHIVE, "refs/heads/fieldwork"];

/** The runs of this workspace whose ids pass `wanted`, newest first. One whose record was spoilt does not hide the others. */
export async function findRuns(
  repository: Repository,
  wanted: (id: string) => boolean = () => true,
  onUnreadable: (error: FieldworkError) => void = () => undefined,
): Promise<FoundRun[]> {
  const refs = [...(await repository.refs(...PLACES.flatMap((place) => [`${place}/run/*`, `${place}/dispatch/*`])))];
  const rank = (ref: string): number => PLACES.findIndex((place) => ref.startsWith(place.replace(/\*.*/, "")));
  const tips = new Map(
    refs.sort(([a], [b]) => rank(a) - rank(b)).map(([ref, id]) => [ref.split("/").slice(-2).join("/"), id]),
  );
  const runs = [...tips].flatMap(([name, tip]) => {
    const id = new RegExp(`^run/(${RUN_ID.source})$`).exec(name)?.[1];
    return id && wanted(id) ? { id, tip } : [];
  });
  const records = await recordsAt(repository, runs);
  const found = runs.flatMap(({ tip }, at) => {
    const record = records[at];
    if (record instanceof FieldworkError) onUnreadable(record);
    if (!record || record instanceof FieldworkError) return [];
    const dispatchTips = new Map(
      record.dispatches.flatMap((dispatch) =>
        tips.has(`dispatch/${dispatch.id}`) ? [[dispatch.id, tips.get(`dispatch/${dispatch.id}`) ?? ""]] : [],
      ),
    );
    return { record, runTip: tip, dispatchTips };
  });
  return found.sort((a, b) => (a.record.started < b.record.started ? 1 : -1));
}

/** Takes an id, its random end, a branch name, or `last`. */
export async function findTarget(repository: Repository, typed: string): Promise<Target | undefined> {
  const name = typed.replace(/^(?:.*\/)?fieldwork\/(?:run|dispatch)\/|^runs\//, "");
  const isMeant = (id: string): boolean =>
    typed === "last" || name === id || name.startsWith(`${id}-`) || name === id.slice(9);
  const [run] = await findRuns(repository, isMeant, (error) => {
    if (typed !== "last") throw error;
  });
  if (!run) return undefined;
  const { run: id, dispatches } = run.record;
  if (!name.startsWith(`${id}-`)) return { ...run, id, branch: runBranch(id), tip: run.runTip };
  if (!dispatches.some((dispatch) => dispatch.id === name)) return undefined;
  return {
    ...run,
    dispatch: name,
    id: name,
    branch: dispatchBranch(name),
    tip: run.dispatchTips.get(name) ?? run.runTip,
  };
}

export async function requireTarget(repository: Repository, typed: string): Promise<Target> {
  const target = await findTarget(repository, typed);
  if (target) return target;
  if (typed === "last")
    throw new FieldworkError("NOT_FOUND", "There has been no run yet.", {
      hint: "Start one with `fieldwork run triad --field <field>`.",
    });
  throw new FieldworkError("NOT_FOUND", `There is no run or dispatch "${typed}".`, {
    hint: "`fieldwork runs` lists them.",
  });
}
