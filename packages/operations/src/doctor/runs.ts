import { FieldworkError, plural } from "@fieldwork/core";
import { journalledRuns, Remote, type Repository, readLog } from "@fieldwork/git";
import { ledgerTips } from "@fieldwork/git/ledger/ledger";
import { branchRef, ownBranches } from "@fieldwork/git/refs/private-refs";
import { checkedOutBranches, commitsOnlyIn, moveRefs, refsUnder } from "@fieldwork/git/refs/refs";
import { Journal } from "@fieldwork/git/writer/journal";
import { recoverRun } from "@fieldwork/ledger/close-run";
import { dropRunningRecord, fileRecord } from "@fieldwork/ledger/file-record";
import { type FoundRun, findRuns } from "@fieldwork/ledger/find-runs";
import { gatherDispatch } from "@fieldwork/ledger/join-dispatches";
import { runBranch } from "@fieldwork/ledger/names";
import { unsharedRecords } from "@fieldwork/ledger/privacy";
import { startOf } from "@fieldwork/ledger/run-record";
import { onRemotes } from "@fieldwork/ledger/unpublished";
import { readVerdictFiles } from "@fieldwork/ledger/verdicts";
import type { Diagnosis } from "./diagnosis.ts";

/** Runs whose engine died and left its journal. */
export function diagnoseJournals(repository: Repository): Diagnosis[] {
  return Journal.abandoned(repository).map((journal) => {
    journal.release();
    const apply = async (): Promise<void> => {
      for (const each of Journal.abandoned(repository)) await recoverRun(repository, each);
    };
    const steps = [`replay its journal onto ${runBranch(journal.id)}, and end the run`];
    return { status: "problem", message: `The engine of ${journal.id} died.`, repair: { steps, apply } };
  });
}

/** Runs that say that they are running, though this clone has no journal of them. */
export async function diagnoseRuns(repository: Repository): Promise<Diagnosis[]> {
  // Journals on both sides of the read, so that a run that starts or ends meanwhile is not taken for dead.
  const before = journalledRuns(repository);
  const found = await findRuns(repository);
  const journalled = new Set([...before, ...journalledRuns(repository)]);
  const stuck = found.filter(({ record }) => record.status === "running" && !journalled.has(record.run));
  if (stuck.length === 0) return [{ status: "ok", message: `${plural(found.length, "run")}.` }];
  const elsewhere = [...(await repository.refs("refs/remotes", "refs/fieldwork/fetched")).keys()];
  return stuck.map((run) => {
    const { run: id } = run.record;
    if (run.record.queue)
      return { status: "note", message: `${id} is queued.`, hint: `See \`fieldwork collect ${id}\`.` };
    const message = `${id} is marked as running, but no engine here is running it.`;
    if (elsewhere.some((ref) => ref.endsWith(`/${runBranch(id)}`)))
      return { status: "note", message, hint: "It is on a remote, so it may be another clone's." };
    const steps = [`merge its programs' work into ${runBranch(id)}, and record the run as failed`];
    return { status: "problem", message, repair: { steps, apply: () => endRun(repository, run) } };
  });
}

/** Does from the branches what recovery would have done from the journal. */
async function endRun(repository: Repository, { record, runTip, dispatchTips }: FoundRun): Promise<void> {
  const branch = runBranch(record.run);
  if ((await checkedOutBranches(repository)).has(branch))
    throw new FieldworkError("CONFLICT", `${branch} is checked out.`, { hint: "Switch to another branch first." });
  const { ref = branchRef(branch) } = (await ownBranches(repository, branch)).get(branch) ?? {};
  let tip = runTip;
  for (const dispatch of record.dispatches) {
    Object.assign(dispatch, { status: "failed", reason: "was cut off when its engine died", turns: undefined });
    const own = dispatchTips.get(dispatch.id);
    if (!own) continue;
    const range = ["--first-parent", "--no-merges", own, `^${record.start ?? startOf(record)}`, "--"];
    dispatch.commits = (await readLog(repository, range)).length;
    const { tip: to, conflicts } = await gatherDispatch(repository, record.run, tip, own, dispatch.invocable);
    if (conflicts.length > 0)
      throw new FieldworkError("CONFLICT", `${dispatch.branch} does not merge cleanly into ${branch}.`, {
        hint: "Merge it by hand, then repeat this command.",
      });
    await moveRefs(repository, [{ ref, from: tip, to }]);
    tip = to;
  }
  await fileRecord(repository, { ...record, status: "failed", ended: new Date().toISOString() }, tip);
  await dropRunningRecord(repository, record.run);
}

export async function diagnoseLedger(repository: Repository): Promise<Diagnosis> {
  const { verdicts, unreadable } = await readVerdictFiles(repository);
  const message = `${plural(verdicts.length, "verdict")}.`;
  if (unreadable.length === 0) return { status: "ok", message };
  return { status: "note", message: `${message} Passed over, as no verdict: ${unreadable.join(", ")}.` };
}

/** Judged by what the last fetch or sync saw, because a diagnosis uses no network. */
export async function diagnoseSync(repository: Repository): Promise<Diagnosis> {
  if ((await Remote.names(repository)).length === 0) return { status: "ok", message: "There is no remote." };
  const [heads, known, { own }] = await Promise.all([
    refsUnder(repository, branchRef("fieldwork/run")),
    onRemotes(repository),
    ledgerTips(repository),
  ]);
  const onlyHere = new Set(await commitsOnlyIn(repository, heads.values(), known.values()));
  const runs = [...heads.values()].filter((tip) => onlyHere.has(tip)).length;
  const records = own ? (await unsharedRecords(repository, own, known)).shareable : 0;
  const parts = [runs > 0 && plural(runs, "run"), records > 0 && "new records in the ledger"].filter(Boolean);
  return parts.length === 0
    ? { status: "ok", message: "Nothing is waiting to be pushed." }
    : { status: "note", message: `Not yet synced: ${parts.join(" and ")}.`, hint: "Run `fieldwork sync`." };
}
