import { FieldworkError } from "@fieldwork/core/errors";
import { FIELDWORK, importChain } from "@fieldwork/store/git/importer";
import { type Blob, type TreeChange, treeChanges } from "@fieldwork/store/git/objects";
import type { Repository } from "@fieldwork/store/git/repository";
import { isTalk } from "../messages/records.ts";
import { storedRecords } from "../review/records.ts";
import { mergedRuns } from "../review/runs.ts";
import { unpublishedNotes } from "../review/snapshots.ts";
import { runOfRecord } from "../run/names.ts";

/** The run that a file of the ledger records, in whichever workspace of the repository. */
const runOf = (path: string): string | undefined => runOfRecord(path.replace(/^.*\/(?=fields\/runs\/)/, ""));

/** Some of our records, in a commit of their own on top of the remote's ledger: the history of ours would carry the rest along. */
export async function onTopOf(
  repository: Repository,
  theirs: string | undefined,
  records: readonly TreeChange[],
): Promise<string | undefined> {
  const files = records.flatMap(({ path, after }): [string, Blob][] => (after ? [[path, after]] : []));
  if (files.length === 0) return theirs;
  const commit = { author: FIELDWORK, message: "Share a part of the ledger\n", files };
  return importChain(repository, theirs, [commit], async (id) => id);
}

export interface Discretion {
  transcripts?: boolean;
  /** Whether the remote has the run's branch, has had it, or is about to get it. */
  isPublished(run: string): boolean;
  /** What the remote has. */
  known: Iterable<string>;
}

/** What to push so that the remote's ledger gains every record but what agents said, and those of runs that stay here. */
export async function toShare(
  repository: Repository,
  tip: string,
  theirs: string | undefined,
  discretion: Discretion,
): Promise<{ tip: string | undefined; withheld: number; messages: number }> {
  const gained = await treeChanges(repository, theirs, tip);
  const unpublished = gained.flatMap(({ path }) => runOf(path) ?? []).filter((run) => !discretion.isPublished(run));
  const kept = await privateAmong(repository, new Set(unpublished), [...discretion.known]);
  const isWithheld = ({ path }: TreeChange): boolean =>
    (!discretion.transcripts && isTalk(path)) || kept.has(runOf(path) ?? "");
  const withheld = gained.filter(isWithheld);
  const shared = gained.filter((record) => !isWithheld(record));
  return {
    tip: withheld.length === 0 ? tip : await onTopOf(repository, theirs, shared),
    withheld: withheld.length,
    messages: withheld.filter(({ path }) => path.includes("agents/transcripts/")).length,
  };
}

/**
 * A record names files, and may quote them, so it goes no further than its run's branch. A queued run has been on the
 * remote from its start. And one that read no draft tells nothing that the branch into which it was merged does not.
 */
async function privateAmong(repository: Repository, runs: ReadonlySet<string>, known: string[]): Promise<Set<string>> {
  const kept = new Set(runs);
  if (runs.size === 0) return kept;
  const isAsked = (run: string): boolean => runs.has(run);
  const [stored, merged] = await Promise.all([storedRecords(repository, isAsked), mergedRuns(repository, runs)]);
  const drafted = new Set<string>();
  for (const { run, record } of stored) {
    if (record instanceof FieldworkError) continue;
    const { queue, snapshot, base } = record;
    if (queue) kept.delete(run);
    else if (snapshot || (merged.has(run) && base && (await unpublishedNotes(repository, [base], known)).length > 0))
      drafted.add(run);
  }
  for (const run of merged) if (!drafted.has(run)) kept.delete(run);
  return kept;
}
