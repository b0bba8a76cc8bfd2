import { FieldworkError, Transition, Walk } from "@fieldwork/core";
import { type BranchTips, type RemoteListing, type Repository, readLog, trailerOf, treeChanges } from "@fieldwork/git";
import { fileRecord } from "@fieldwork/ledger/file-record";
import { gatherDispatch } from "@fieldwork/ledger/join-dispatches";
import { dispatchBranch, runBranch } from "@fieldwork/ledger/names";
import { type RunRecord, startOf } from "@fieldwork/ledger/run-record";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type QueuedRun, readReport } from "./order.ts";
import { notRunOutcome, type PartOutcome, unitedRecord } from "./outcomes.ts";
import { type QueueRemote, queueBranch, queueBranchesByRun } from "./queue-remote.ts";

/**
 * Makes one run of the parts that the listing has, and pushes it. A part that is missing counts as cancelled. Anybody
 * may do this at any time: of several who do, the first to create the run's branch has closed it.
 */
export async function closeQueued(
  workspace: Workspace,
  queueRemote: QueueRemote,
  listing: RemoteListing,
  run: string,
): Promise<boolean> {
  const queued = await queueRemote.readOrder(listing, run);
  if (!queued) return false;
  const posted = [...(queueBranchesByRun(listing).get(run)?.keys() ?? [])];
  const tips = await queueRemote.whileOpen(run, () => queueRemote.fetch(listing, posted));
  if (!tips) return false;
  const { record, tip, dispatches } = await assemble(workspace, queued, tips);
  await fileRecord(workspace.repository, record, tip);
  await queueRemote.shareLedger(await queueRemote.remote.list());
  // The run's branch marks the run as complete, so it is pushed last.
  await queueRemote.create(dispatches);
  if (!(await queueRemote.create(new Map([[runBranch(run), tip]])))) return false;
  await queueRemote.clear(posted);
  return true;
}

async function assemble(
  { repository, store }: Workspace,
  queued: QueuedRun,
  tips: BranchTips,
): Promise<{ record: RunRecord; tip: string; dispatches: BranchTips }> {
  const { order, record } = queued;
  const { run } = record;
  const start = order.parts.length > 1 ? await store.at(startOf(record)) : undefined;
  const walk = start && new Walk(start.records);
  const [outcomes, dispatches]: [PartOutcome[], BranchTips] = [[], new Map()];
  let tip = startOf(record);
  for (const at of order.parts.keys()) {
    const delivered = tips.get(queueBranch(run, at + 1));
    const outcome = await outcomeOf(repository, queued, at + 1, delivered);
    outcomes.push(outcome);
    if (!delivered || !outcome.record) continue;
    const own = await dispatchTips(repository, delivered, startOf(record));
    for (const { id } of outcome.dispatches) dispatches.set(dispatchBranch(id), own.get(id) ?? startOf(record));

    let { merged, clash } = await mergePart(repository, run, tip, outcome, own);
    // Each part was valid alone. Together they may still break a rule, such as one name for two chunks.
    if (walk && !clash) {
      const entries = await store.entriesOf(start.layout, await treeChanges(repository, tip, merged));
      clash = new Transition(walk.field, entries).newErrors()[0]?.message;
      if (!clash) walk.advance(entries);
    }
    if (!clash) tip = merged;
    for (const dispatch of clash ? outcome.dispatches.filter(({ id }) => own.has(id)) : [])
      Object.assign(dispatch, {
        status: "failed",
        reason: `clashes with an earlier part, and is only on its own branch: ${clash}`,
      });
  }
  return { record: unitedRecord(record, outcomes), tip, dispatches };
}

async function outcomeOf(
  repository: Repository,
  queued: QueuedRun,
  part: number,
  tip: string | undefined,
): Promise<PartOutcome> {
  if (!tip) return notRunOutcome(queued, part, "was cancelled before a worker had finished it");
  const { run } = queued.record;
  try {
    const { record, worker, notices, refusal } = await readReport(repository, run, tip);
    if (refusal !== undefined) return { ...notRunOutcome(queued, part, refusal), worker };
    if (record.status !== "running" && record.dispatches.every(({ id }) => id.startsWith(`${run}-`)))
      return { record, dispatches: record.dispatches, worker, notices };
    return notRunOutcome(queued, part, "came back with a record that is not of this run's end");
  } catch (error) {
    if (!(error instanceof FieldworkError && error.code === "VALIDATION_ERROR")) throw error;
    return notRunOutcome(queued, part, `came back unreadable: ${error.message}`);
  }
}

/** The last commit of each dispatch that made one. Its merges carry its trailer too. */
async function dispatchTips(repository: Repository, tip: string, start: string): Promise<Map<string, string>> {
  const log = await readLog(repository, ["--topo-order", "--reverse", tip, `^${start}`, "--"]);
  return new Map(log.map((commit) => [trailerOf(commit, "Dispatch") ?? "", commit.id]));
}

/** Merges the dispatches and not the part's own branch, so that the run is as if one machine had made it. */
async function mergePart(
  repository: Repository,
  run: string,
  tip: string,
  { dispatches }: PartOutcome,
  tips: ReadonlyMap<string, string>,
): Promise<{ merged: string; clash?: string }> {
  let merged = tip;
  for (const { id, invocable } of dispatches) {
    const own = tips.get(id);
    if (!own) continue;
    const { tip: next, conflicts } = await gatherDispatch(repository, run, merged, own, invocable);
    if (conflicts.length > 0) return { merged: tip, clash: `Both changed ${conflicts.slice(0, 5).join(", ")}.` };
    merged = next;
  }
  return { merged };
}
