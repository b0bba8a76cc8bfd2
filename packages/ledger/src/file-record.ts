import { createHash } from "node:crypto";
import type { Repository } from "@fieldwork/git";
import { appendOnce } from "@fieldwork/git/ledger/ledger";
import { moveRefs } from "@fieldwork/git/refs/refs";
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
  const path = filedRecordPath(run, createHash("sha256").update(text).digest("hex").slice(0, 8));
  await appendOnce(repository, {
    author: FIELDWORK_IDENTITY,
    message: `Record run ${run}\n\nRun: ${run}\n`,
    files: [[path, text]],
  });
}

export async function dropRunningRecord(repository: Repository, run: string): Promise<void> {
  const refs = await repository.refs(runningRef(run));
  await moveRefs(
    repository,
    [...refs].map(([ref, from]) => ({ ref, from })),
  );
}
