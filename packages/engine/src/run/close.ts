import type { Commit, Step } from "@fieldwork/store/git/history";
import type { Journal } from "@fieldwork/store/git/journal";
import type { Repository } from "@fieldwork/store/git/repository";
import { Writer } from "@fieldwork/store/git/writer";
import { reached } from "@fieldwork/store/steps";
import { runCommit } from "./gathering.ts";
import { runBranch, runRecordPath, snapshotBranch, WITHDRAWS } from "./names.ts";
import { endingOf, isUnended, type RunRecord, runRecord, writeRunRecord } from "./record.ts";

/** Commits in the engine's name on a run's branch. */
export function commitToRun(writer: Writer, run: string, subject: string, files: Step["files"], merge?: Commit): void {
  writer.commit({ ...runCommit(run, subject, files), branch: runBranch(run), merge: merge?.mark });
}

export function commitRecord(writer: Writer, record: RunRecord, subject: string): void {
  commitToRun(writer, record.run, subject, [[runRecordPath(record.run), writeRunRecord(record)]]);
}

/**
 * Merges the dispatches into the run's branch, with the person's edits if it is watching, and then records that in
 * a commit of its own. Unless the run has ended, it does nothing when there is nothing to merge.
 */
export async function gather(writer: Writer, record: RunRecord): Promise<void> {
  const { history } = writer;
  const branch = runBranch(record.run);
  const lastEdit = (): Commit | undefined =>
    record.watch ? history.commitsOf(snapshotBranch(record.run)).at(-1) : undefined;
  // The record names the last edit by its id, and another may arrive while git works that out.
  for (let edit: Commit | undefined; edit !== lastEdit(); ) {
    edit = lastEdit();
    if (edit) record.snapshot = await writer.durable(edit);
  }
  const before = history.commits.length;
  const merge = (tip: Commit | undefined, subject: string): void => {
    if (tip && history.gained(branch, tip).length > 0) commitToRun(writer, record.run, subject, [], tip);
  };
  for (const dispatch of record.dispatches) {
    const commits = history.commitsOf(dispatch.branch);
    const weight = ({ step }: Commit): number =>
      step.merge !== undefined ? 0 : step.message.includes(`\n${WITHDRAWS}: `) ? -1 : 1;
    dispatch.commits = commits.reduce((sum, commit) => sum + weight(commit), 0);
    merge(commits.at(-1), `Merge the work of ${dispatch.invocable}`);
  }
  // Findings on an edited file are withdrawn on their own branches, so the edit merges cleanly only after those.
  merge(lastEdit(), "Merge the edits made meanwhile");
  if (history.commits.length === before && record.status === "running") return;
  commitRecord(writer, record, `Record run ${record.run}`);
  writer.note(record);
}

/** `audit` gets the ended run while the writer can still add to it. */
export async function closeRun(writer: Writer, record: RunRecord, audit?: () => Promise<void>): Promise<void> {
  try {
    record.status = endingOf(record.dispatches);
    record.ended = new Date().toISOString();
    await gather(writer, record);
    reached("run.gathered");
    await audit?.();
  } finally {
    await writer.close();
  }
}

/** Publishes what a dead engine had acknowledged, and ends its run as failed. */
export async function recoverRun(repository: Repository, journal: Journal): Promise<void> {
  const writer = await Writer.resume(repository, journal);
  const record = runRecord.safeParse(writer.lastNote).data;
  if (record?.status !== "running") return writer.close();
  for (const dispatch of record.dispatches) {
    // Its turns were last noted some writes ago, and so no longer add up.
    if (isUnended(dispatch))
      Object.assign(dispatch, { status: "failed", reason: "was cut off when its engine died", turns: undefined });
  }
  return closeRun(writer, record);
}
