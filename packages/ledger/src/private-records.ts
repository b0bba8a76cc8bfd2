import { FieldworkError } from "@fieldwork/core/errors";
import { missingAmong } from "@fieldwork/git/collection";
import { type ChainedCommit, FIELDWORK, importChain } from "@fieldwork/git/importer";
import { readObjects, type TreeChange, treeChanges } from "@fieldwork/git/objects";
import { commitsOnlyIn } from "@fieldwork/git/refs";
import type { Repository } from "@fieldwork/git/repository";
import { isTalk } from "@fieldwork/policy/messages/records";
import { mergedRuns } from "@fieldwork/review/runs";
import { RUN_ID, runOfRecord, TRIPWIRES } from "./names.ts";
import { storedRecords } from "./read-records.ts";
import { isOfDispatch, keysOf } from "./record-format.ts";
import { bareCopyPath, bareVerdict, isBareCopy, VERDICTS } from "./verdicts.ts";

type Files = ChainedCommit["files"];

/** A path in the ledger from its own workspace, whichever of the repository's that is. */
const inWorkspace = (path: string): string => path.replace(/^.*\/(?=fields\/\w+\/|agents\/\w+\/)/, "");

const RUN_IN_PATH = new RegExp(`/(${RUN_ID.source})[-./]`);

export const filesOf = (records: readonly TreeChange[]): Files =>
  records.flatMap(({ path, after }): Files => (after ? [[path, after]] : []));

/** Some of our records, in a commit of their own on top of the remote's ledger: the history of ours would carry the rest along. */
export async function onTopOf(
  repository: Repository,
  theirs: string | undefined,
  files: Files,
): Promise<string | undefined> {
  if (files.length === 0) return theirs;
  const commit = { author: FIELDWORK, message: "Share a part of the ledger\n", files };
  return importChain(repository, theirs, [commit], async (id) => id);
}

export interface Discretion {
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
  { transcripts, isPublished, known }: Discretion,
): Promise<Set<TreeChange>> {
  const ofTrips = records.filter(({ path }) => inWorkspace(path).startsWith(`${TRIPWIRES}/`));
  const contents = await readObjects(
    repository,
    ofTrips.map(({ after }) => after?.id ?? ""),
  );
  const keys = new Map(ofTrips.map((record, at) => [record, keysOf(contents[at]?.toString() ?? "")]));
  const reports = new Map([...keys.values()].flatMap((each) => (each.record === "report" ? [[each.trip, each]] : [])));
  const runOf = (record: TreeChange): string | undefined => {
    if (!keys.has(record)) return RUN_IN_PATH.exec(inWorkspace(record.path))?.[1];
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

/** Those of these runs that read nothing but `known`. A queued run has been on the remote from its start. */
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

/** What to push so that the remote's ledger gains every record that it may have. */
export async function toShare(
  repository: Repository,
  tip: string,
  theirs: string | undefined,
  discretion: Discretion,
): Promise<{ tip: string | undefined; records: number; withheld: number; messages: number }> {
  const gained = await treeChanges(repository, theirs, tip);
  const withheld = await privateRecords(repository, gained, discretion);
  const verdicts = [...withheld].filter(({ path }) => inWorkspace(path).startsWith(`${VERDICTS}/`));
  for (const record of await unannounced(repository, gained, discretion)) withheld.add(record);
  const shared = [
    ...filesOf(gained.filter((record) => !withheld.has(record))),
    ...(await bareCopies(repository, verdicts, theirs)),
  ];
  return {
    tip: withheld.size === 0 ? tip : await onTopOf(repository, theirs, shared),
    records: shared.length,
    withheld: [...withheld].filter(({ path }) => discretion.transcripts || !isTalk(path)).length,
    messages: discretion.transcripts ? 0 : gained.filter(({ path }) => path.includes("agents/transcripts/")).length,
  };
}

/** A run's record tells of its work, so it waits for that: for the run's branch, or for its merge. */
async function unannounced(
  repository: Repository,
  records: readonly TreeChange[],
  { isPublished }: Discretion,
): Promise<TreeChange[]> {
  const runOf = ({ path }: TreeChange): string => runOfRecord(inWorkspace(path)) ?? "";
  const waiting = new Set(records.map(runOf).filter((run) => run && !isPublished(run)));
  for (const run of await mergedRuns(repository, waiting)) waiting.delete(run);
  return records.filter((record) => waiting.has(runOf(record)));
}

/** Teammates are spared what was rejected in a private run too. They get the fingerprints, which hold no text. */
async function bareCopies(repository: Repository, verdicts: TreeChange[], theirs: string | undefined): Promise<Files> {
  const contents = await readObjects(
    repository,
    verdicts.flatMap(({ path, after }) => [
      after?.id ?? "",
      `${theirs ?? "-"}:${repository.toGit(bareCopyPath(path))}`,
    ]),
  );
  return verdicts.flatMap(({ path }, at): Files => {
    const [own, present] = contents.slice(2 * at);
    const text = !present && own && bareVerdict(own.toString());
    return text ? [[bareCopyPath(path), text]] : [];
  });
}
