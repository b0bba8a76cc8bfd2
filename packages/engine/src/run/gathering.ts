import { type ChainedCommit, FIELDWORK } from "@fieldwork/store/git/importer";
import { previewMerge } from "@fieldwork/store/git/merge";
import { treeChanges } from "@fieldwork/store/git/objects";
import type { Repository } from "@fieldwork/store/git/repository";
import { runRecordPath } from "./names.ts";
import { type RunRecord, writeRunRecord } from "./record.ts";

/** A commit of a run's branch, in the engine's name. */
export function runCommit(run: string, subject: string, files: ChainedCommit["files"]): Omit<ChainedCommit, "merge"> {
  return { author: FIELDWORK, message: `${subject}\n\nRun: ${run}\n`, files };
}

export function recording(record: RunRecord, verb: string): ChainedCommit {
  return runCommit(record.run, `${verb} run ${record.run}`, [[runRecordPath(record.run), writeRunRecord(record)]]);
}

/** The merge of a dispatch's last commit into `tip`, with exactly git's result. It is of no use if any files conflict. */
export async function planGathering(
  repository: Repository,
  run: string,
  tip: string,
  own: string,
  invocable: string,
): Promise<{ merge: ChainedCommit; conflicts: string[] }> {
  const { tree, conflicts } = await previewMerge(repository, tip, own);
  const changes = await treeChanges(repository, tip, tree);
  const files: ChainedCommit["files"] = changes.map(({ path, after }) => [path, after ?? null]);
  return {
    merge: { ...runCommit(run, `Merge the work of ${invocable}`, files), merge: own },
    conflicts: conflicts.map(({ path }) => path),
  };
}
