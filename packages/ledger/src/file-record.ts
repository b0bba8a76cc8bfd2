// The ledger holds a run's record but never its commits, whose parents may be snapshots of the person's drafts.
import { sha256 } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { appendOnce } from "@fieldwork/git/ledger/ledger";
import { deletionsOf, moveRefs } from "@fieldwork/git/refs/refs";
import { FIELDWORK_IDENTITY } from "@fieldwork/git/writer/importer";
import { filedRecordPath, runningRef } from "./names.ts";
import { readEdits } from "./records/run-edits.ts";
import { type RunRecord, runRecord, writeRunRecord } from "./run-record.ts";

/**
 * Puts the record of the run at `tip` in the ledger. Its name follows from its text, so doing it again adds nothing,
 * and two clones that each end one run never disagree about a file.
 */
export async function fileRecord(repository: Repository, record: RunRecord, tip: string): Promise<void> {
  const { run } = record;
  // The schema puts the keys in one order, so that recovery writes the same text as the engine had.
  const text = writeRunRecord(runRecord.parse({ ...record, tip, edits: await readEdits(repository, record, tip) }));
  const path = filedRecordPath(run, sha256(text).slice(0, 8));
  await appendOnce(repository, {
    author: FIELDWORK_IDENTITY,
    message: `Record run ${run}\n\nRun: ${run}\n`,
    files: [[path, text]],
  });
}

export async function dropRunningRecord(repository: Repository, run: string): Promise<void> {
  await moveRefs(repository, deletionsOf(await repository.refs(runningRef(run))));
}
