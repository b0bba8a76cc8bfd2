import { asFieldworkError, compareText, FieldworkError, groupBy } from "@fieldwork/core";
import { DiskCache, GitKilled, isRegular, type Repository, readLog, readObjects, treeChanges } from "@fieldwork/git";
import { shallowEnds } from "@fieldwork/git/history/commit-pages";
import { OFFLINE } from "@fieldwork/git/history/partial-clone";
import { ledgerCopies } from "@fieldwork/git/ledger/ledger";
import { refsUnder } from "@fieldwork/git/refs/refs";
import * as z from "zod/mini";
import { RUNNING, RUNS, runOfRecord, runRecordPath } from "./names.ts";
import { parseCached } from "./parse-cache.ts";
import { frontMatterOf, RECORD_BYTES, type RunRecord, runRecordFrom, startOf } from "./run-record.ts";

/** A run's record lies on a private ref until it ends, and then in the ledger. Version 0.1 kept it among the work. */
export type RecordPlace = "running" | "ledger" | "work";

export interface StoredRecord {
  run: string;
  place: RecordPlace;
  file: string;
  content: Buffer;
  /** The parsed record, or the error that parsing gave. */
  record: RunRecord | FieldworkError;
}

type Listed = Pick<StoredRecord, "run" | "place" | "file"> & { object: string };

async function read(repository: Repository, listed: readonly Listed[]): Promise<StoredRecord[]> {
  const objects = listed.map(({ object }) => object);
  const contents = await readObjects(repository, objects, undefined, RECORD_BYTES);
  const found = listed.flatMap(({ object: _, ...each }, at) =>
    contents[at] ? { ...each, content: contents[at] } : [],
  );
  const files = found.map(({ file, content }) => [file, content] as const);
  const heads = parseCached(repository, "run-records", files, (_, content) => frontMatterOf(content));
  return found.map((each, at) => {
    try {
      return { ...each, record: runRecordFrom(each.run, each.file, heads[at], each.content) };
    } catch (error) {
      return { ...each, record: asFieldworkError(error) };
    }
  });
}

/** Every record in the ledger, or in a remote's copy of it. Of one file, this clone's version counts. */
async function listFiled(repository: Repository): Promise<Listed[]> {
  const commits = await ledgerCopies(repository);
  const trees = await Promise.all(commits.map((commit) => treeChanges(repository, undefined, commit, [RUNS])));
  const listed = new Map<string, Listed>();
  for (const { path, after } of trees.flat()) {
    const run = runOfRecord(path);
    if (run && isRegular(after) && !listed.has(path))
      listed.set(path, { run, place: "ledger", file: path, object: after.id });
  }
  return [...listed.values()];
}

function listAt(repository: Repository, tips: Iterable<readonly [string, string]>, place: RecordPlace): Listed[] {
  return [...tips].map(([run, tip]) => {
    const file = runRecordPath(run);
    return { run, place, file, object: `${tip}:${repository.toGit(file)}` };
  });
}

/**
 * The records on private refs and in the ledger. A remote's ledger counts as soon as git has fetched it, as its
 * branches do. A run of another workspace in this repository has its record elsewhere.
 */
export async function storedRecords(repository: Repository, wanted: (run: string) => boolean): Promise<StoredRecord[]> {
  // In this order, a record that moves to the ledger meanwhile is seen at least once.
  const running = listAt(repository, await refsUnder(repository, RUNNING), "running");
  const filed = await listFiled(repository);
  return read(
    repository,
    [...running, ...filed].filter(({ run }) => wanted(run)),
  );
}

/** The blob of each record by its path, in the history of `head` as far back as `ends`. */
const committed = z.object({ head: z.string(), ends: z.string(), blobs: z.record(z.string(), z.string()) });

/** The last version of each record that has been among the work of `head`, even if it was deleted since. */
export async function recordsInHistory(
  repository: Repository,
  head: string,
  wanted: (run: string) => boolean,
): Promise<StoredRecord[]> {
  const memory = new DiskCache(repository, "committed-records", committed);
  const [last, ends] = [memory.read(), [...shallowEnds(repository)].join()];
  const holds = last?.ends === ends && (last.head === head || (await repository.isAncestor(last.head, head)));
  const blobs = holds ? last.blobs : {};
  if (!holds || last.head !== head) {
    const selection = ["--full-history", "--topo-order", "--reverse", "--", ...repository.pathspecs([RUNS])];
    // A clone without old trees would fetch them one by one. It goes by the records that are still there.
    const log = await readLog(repository, selection, holds ? [head, `^${last.head}`] : [head], OFFLINE).catch(
      (cause) => (cause instanceof GitKilled ? Promise.reject(cause) : undefined),
    );
    const changes =
      log?.flatMap((commit) => commit.changes) ?? (await treeChanges(repository, undefined, head, [RUNS]));
    for (const { path, after } of changes) if (isRegular(after) && runOfRecord(path)) blobs[path] = after.id;
    if (log) memory.write({ head, ends, blobs });
  }
  const listed = Object.entries(blobs).flatMap(([file, object]): Listed[] => {
    const run = runOfRecord(file);
    return run && wanted(run) ? [{ run, place: "work", file, object }] : [];
  });
  return read(repository, listed);
}

/** One record for each run that has any. `tips` are the last commits of the runs' branches. */
export async function recordsOf(
  repository: Repository,
  tips: ReadonlyMap<string, string>,
  wanted: (run: string) => boolean = (run) => tips.has(run),
): Promise<Map<string, StoredRecord>> {
  const byRun = groupBy(await storedRecords(repository, wanted), (stored) => stored.run);
  const others = [...tips].filter(([run]) => wanted(run) && !byRun.has(run));
  for (const stored of await read(repository, listAt(repository, others, "work"))) byRun.set(stored.run, [stored]);
  return new Map(
    [...byRun].map(([run, all]) => [
      run,
      all.reduce((best, each) =>
        compareText(rankOf(each, tips.get(run)), rankOf(best, tips.get(run))) > 0 ? each : best,
      ),
    ]),
  );
}

/**
 * A sort key by which the best of a run's records wins. It has several if it was shared before its end, or if two
 * clones raced to end it.
 */
function rankOf({ record, place }: StoredRecord, tip: string | undefined): string {
  if (record instanceof FieldworkError) return "";
  const isAtTip = record.tip === tip;
  // A queued run's record may be here before its work is.
  const hasEnded = record.status !== "running" && !(record.queue && tip === startOf(record) && !isAtTip);
  return [hasEnded, place === "running", isAtTip].map(Number).join("");
}
