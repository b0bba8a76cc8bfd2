import { FieldworkError } from "@fieldwork/core";
import { type Repository, readEach, type TreeChange } from "@fieldwork/git";
import { commitsOnlyIn } from "@fieldwork/git/refs/refs";
import { missingAmong } from "@fieldwork/git/writer/gc";
import { isTalk, RUN_ID, TRIPWIRES } from "../names.ts";
import { storedRecords } from "../read-records.ts";
import { isOfDispatch, keysOf } from "../record-format.ts";
import { isBareCopy } from "../verdicts.ts";

/** A path in the ledger from its own workspace, whichever of the repository's that is. */
export const withinWorkspace = (path: string): string => path.replace(/^.*\/(?=fields\/\w+\/|agents\/\w+\/)/, "");

const RUN_IN_PATH = new RegExp(`/(${RUN_ID.source})[-./]`);

export interface SharingScope {
  transcripts?: boolean;
  /** Whether the remote has the run's branch, has had it, or is about to get it. */
  isPublished(run: string): boolean;
  /** What the remote has. */
  known: ReadonlyMap<string, string>;
}

/**
 * The records that may name or quote what the remote does not have. Those about a run are as private as the run. A trip
 * that is about no run's work holds nothing up in other clones, and always stays.
 */
export async function privateRecords(
  repository: Repository,
  records: readonly TreeChange[],
  { transcripts, isPublished, known }: SharingScope,
): Promise<Set<TreeChange>> {
  const ofTrips = records.filter(({ path }) => withinWorkspace(path).startsWith(`${TRIPWIRES}/`));
  const contents = await readEach(repository, ofTrips, ({ after }) => after?.id);
  const keys = new Map(ofTrips.map((record, at) => [record, keysOf(contents[at]?.toString() ?? "")]));
  const reports = new Map([...keys.values()].flatMap((each) => (each.record === "report" ? [[each.trip, each]] : [])));
  const runOf = (record: TreeChange): string | undefined => {
    if (!keys.has(record)) return RUN_IN_PATH.exec(withinWorkspace(record.path))?.[1];
    const report = reports.get(keys.get(record)?.trip);
    return report && (isOfDispatch(report) ? String(report.run) : "");
  };
  const unpublished = new Set(records.flatMap((record) => runOf(record) ?? []).filter((run) => !isPublished(run)));
  const open = await restingOn(repository, unpublished, known);
  const isPrivate = (record: TreeChange): boolean => {
    if (isBareCopy(record.path)) return false;
    const run = runOf(record);
    return (!transcripts && isTalk(record.path)) || (run !== undefined && unpublished.has(run) && !open.has(run));
  };
  return new Set(records.filter(isPrivate));
}

/** The runs that read only commits in `known`. A queued run counts, since it has been on the remote from its start. */
async function restingOn(
  repository: Repository,
  runs: ReadonlySet<string>,
  known: ReadonlyMap<string, string>,
): Promise<Set<string>> {
  if (runs.size === 0) return new Set();
  const records = (await storedRecords(repository, (run) => runs.has(run))).flatMap(({ record }) =>
    record instanceof FieldworkError ? [] : record,
  );
  const bases = [...new Set(records.flatMap(({ base }) => base ?? []))];
  const [unknown, missing] = await Promise.all([
    commitsOnlyIn(repository, bases, known.values()),
    missingAmong(repository, bases),
  ]);
  const lacking = new Set([...unknown, ...missing]);
  const drafted = records.filter(({ queue, snapshot, base }) => !queue && (snapshot || !base || lacking.has(base)));
  const open = new Set(records.map(({ run }) => run));
  for (const { run } of drafted) open.delete(run);
  return open;
}
