import { messageOf } from "@fieldwork/core";
import { type Repository, reached } from "@fieldwork/git";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import type { Journal } from "@fieldwork/git/writer/journal";
import { BranchWriter } from "@fieldwork/git/writer/writer";
import { dropRunningRecord, fileRecord } from "./file-record.ts";
import { recording, runCommit } from "./join-dispatches.ts";
import { runBranch, runningRef, runRecordPath, snapshotBranch, WITHDRAWS } from "./names.ts";
import { endingOf, isUnended, type RunRecord, runRecord, startOf } from "./run-record.ts";

/** Puts the record as it is now on the run's private ref, where other commands read it. */
export function commitRecord(writer: BranchWriter, record: RunRecord): void {
  const branch = runningRef(record.run);
  if (!writer.history.has(branch)) writer.start(branch, record.start ?? startOf(record));
  writer.commit({ ...recording(record), branch });
  writer.note(record);
}

/**
 * Merges the dispatches into the run's branch, with the person's edits under `watch`, and updates the record. While the
 * run is at work, the record is written only if something was merged.
 */
export async function gather(writer: BranchWriter, record: RunRecord): Promise<void> {
  const { history } = writer;
  const branch = runBranch(record.run);
  const lastEdit = (): GraphCommit | undefined =>
    record.watch ? history.commitsOf(snapshotBranch(record.run)).at(-1) : undefined;
  // The record names the last edit by its id, and another may arrive while git works that out.
  for (let edit: GraphCommit | undefined; edit !== lastEdit(); ) {
    edit = lastEdit();
    if (edit) record.snapshot = await writer.durable(edit);
  }
  let hasGained = false;
  const merge = (tip: GraphCommit | undefined, subject: string): void => {
    if (!tip || history.gained(branch, tip).length === 0) return;
    hasGained = true;
    if (history.isAhead(tip, branch)) writer.forward(branch, tip);
    else writer.commit({ ...runCommit(record.run, subject, []), branch, merge: tip.mark });
  };
  for (const dispatch of record.dispatches) {
    const commits = history.commitsOf(dispatch.branch);
    const weight = ({ step }: GraphCommit): number =>
      step.merge !== undefined ? 0 : step.message.includes(`\n${WITHDRAWS}: `) ? -1 : 1;
    dispatch.commits = commits.reduce((sum, commit) => sum + weight(commit), 0);
    merge(commits.at(-1), `Merge the work of ${dispatch.invocable}`);
  }
  // Findings on an edited file are withdrawn on their own branches, so the edit merges cleanly only after those.
  merge(lastEdit(), "Merge the edits made meanwhile");
  if (hasGained || record.status !== "running") commitRecord(writer, record);
}

/** Filing is retried, since git may have been killed, or had its objects pruned by another process. */
const FILING_ATTEMPTS = 3;

interface Closing {
  /** Called once the run has ended, while the writer can still add to its record. */
  audit?(): Promise<void>;
  /** False leaves no record of the run. */
  isWorthRecording?(): boolean;
}

/** Ends a run. Resolves to the reason if the ledger did not take its record, which then stays on its private ref. */
export async function closeRun(
  repository: Repository,
  writer: BranchWriter,
  record: RunRecord,
  { audit, isWorthRecording = () => true }: Closing = {},
): Promise<string | undefined> {
  try {
    if (record.status === "running") {
      record.status = endingOf(record.dispatches);
      record.ended = new Date().toISOString();
      await gather(writer, record);
    }
    reached("run.gathered");
    await audit?.();
    const tip = await writer.publishedTip(runBranch(record.run));
    // A worker has only a part of the run, and hands its record to whoever closes the whole.
    if (record.queue) return undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        if (isWorthRecording()) await fileRecord(repository, record, tip);
        await dropRunningRecord(repository, record.run);
        return undefined;
      } catch (error) {
        if (attempt === FILING_ATTEMPTS) return messageOf(error);
      }
    }
  } finally {
    await writer.close();
  }
}

/** Publishes what a dead engine had acknowledged, and ends its run as failed. */
export async function recoverRun(repository: Repository, journal: Journal): Promise<void> {
  const writer = await BranchWriter.resume(repository, journal);
  const record = runRecord.safeParse(writer.lastNote).data;
  if (!record) return writer.close();
  for (const dispatch of record.dispatches) {
    // The journal's count of turns lags behind the writes, so it is dropped.
    if (isUnended(dispatch))
      Object.assign(dispatch, { status: "failed", reason: "was cut off when its engine died", turns: undefined });
  }
  // Version 0.1 had put its record on the branch, where it would go on saying that the run is at work.
  const [branch, path] = [runBranch(record.run), runRecordPath(record.run)];
  const stale = writer.history.commitsOf(branch).flatMap(({ step }) => step.files.filter(([file]) => file === path));
  if (record.status === "running" && stale.at(-1)?.[1])
    writer.commit({ ...runCommit(record.run, "Move the run's record to the ledger", [[path, null]]), branch });
  await closeRun(repository, writer, record);
}
