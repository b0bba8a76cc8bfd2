import { FIELDWORK } from "@fieldwork/store/git/importer";
import type { Journal } from "@fieldwork/store/git/journal";
import type { Repository } from "@fieldwork/store/git/repository";
import { Writer } from "@fieldwork/store/git/writer";
import { runBranch, runRecordPath } from "./names.ts";
import { type RunRecord, runRecord, writeRunRecord } from "./record.ts";

export function commitRecord(writer: Writer, record: RunRecord, subject: string): void {
  const { run } = record;
  const files: [string, string][] = [[runRecordPath(run), writeRunRecord(record)]];
  writer.commit({ branch: runBranch(run), author: FIELDWORK, message: `${subject}\n\nRun: ${run}\n`, files });
}

/** Merges the dispatches into the run's branch, then records how they ended in a commit of its own. */
export async function closeRun(writer: Writer, record: RunRecord): Promise<void> {
  const { history } = writer;
  const branch = runBranch(record.run);
  try {
    for (const dispatch of record.dispatches) {
      const commits = history.commitsOf(dispatch.branch);
      const tip = commits.at(-1);
      dispatch.commits = commits.filter(({ step }) => step.merge === undefined).length;
      if (!tip || history.gained(branch, tip).length === 0) continue;
      const message = `Merge the work of ${dispatch.invocable}\n\nRun: ${record.run}\n`;
      writer.commit({ branch, author: FIELDWORK, message, files: [], merge: tip.mark });
    }
    record.status = record.dispatches.every(({ status }) => status === "completed") ? "completed" : "failed";
    record.ended = new Date().toISOString();
    commitRecord(writer, record, `Record run ${record.run}`);
    writer.note(record);
  } finally {
    await writer.close();
  }
}

/** Publishes what a dead engine had acknowledged, and ends its run as failed. */
export async function recoverRun(repository: Repository, journal: Journal): Promise<void> {
  const writer = Writer.resume(repository, journal);
  const record = runRecord.safeParse(writer.notes.at(-1)).data;
  if (record?.status !== "running") return writer.close();
  for (const dispatch of record.dispatches) {
    if (dispatch.status === "running")
      Object.assign(dispatch, { status: "failed", reason: "was cut off when its engine died" });
  }
  return closeRun(writer, record);
}
