import { inert } from "@fieldwork/core";
import { type Repository, type TreeChange, treeChanges } from "@fieldwork/git";
import { previewMerge } from "@fieldwork/git/history/merge-preview";
import { type ChainedCommit, FIELDWORK_IDENTITY, importChain } from "@fieldwork/git/writer/importer";
import { runRecordPath } from "./names.ts";
import { type RunRecord, writeRunRecord } from "./run-record.ts";

/** What a commit must hold to make these changes. */
export const filesAfter = (changes: readonly TreeChange[]): ChainedCommit["files"] =>
  changes.map(({ path, after }) => [path, after ?? null]);

/** A commit about a run, in the engine's name. */
export function runCommit(run: string, subject: string, files: ChainedCommit["files"]): Omit<ChainedCommit, "merge"> {
  return { author: FIELDWORK_IDENTITY, message: `${inert(subject)}\n\nRun: ${run}\n`, files };
}

/** A commit that holds a run's record. It never goes on the run's branch. */
export function recording(record: RunRecord): Omit<ChainedCommit, "merge"> {
  return runCommit(record.run, `Record run ${record.run}`, [[runRecordPath(record.run), writeRunRecord(record)]]);
}

/** Brings a dispatch's last commit into `tip`, with exactly git's result. If any files conflict, `tip` stays. */
export async function gatherDispatch(
  repository: Repository,
  run: string,
  tip: string,
  own: string,
  invocable: string,
): Promise<{ tip: string; conflicts: string[] }> {
  const shared = await repository.mergeBase(tip, own);
  if (shared === own || shared === tip) return { tip: shared === own ? tip : own, conflicts: [] };
  const { tree, conflicts } = await previewMerge(repository, tip, own);
  if (conflicts.length > 0) return { tip, conflicts: conflicts.map(({ path }) => path) };
  const files = filesAfter(await treeChanges(repository, tip, tree));
  const merge = { ...runCommit(run, `Merge the work of ${invocable}`, files), merge: own };
  return { tip: await importChain(repository, tip, [merge], async (id) => id), conflicts: [] };
}
