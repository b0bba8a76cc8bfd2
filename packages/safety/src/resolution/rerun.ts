import { FieldworkError, isEngineRecord } from "@fieldwork/core";
import { readLog, treeChanges } from "@fieldwork/git";
import { findTarget } from "@fieldwork/ledger/find-runs";
import { startOf } from "@fieldwork/ledger/run-record";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import { type RunOptions, type RunResult, run } from "@fieldwork/runtime/run";
import type { TripReport } from "@fieldwork/tripwires/records";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { recall, remember } from "../trips/local-notes.ts";

/** What a command that starts a run on a trip's behalf brings to it. */
export type StartOptions = Omit<RunOptions, "invocables" | "field">;

/** Puts a mended command in the place of the one that tripped, for a rerun and for resuming. */
export function mendCommand(
  { repository }: Workspace,
  { trip, inline, invocables, fields }: TripReport,
  mended: Invocable,
): void {
  const [field] = fields;
  if (!inline || field === undefined || !invocables.includes(mended.name))
    throw new FieldworkError("USAGE", `The trip ${trip} is not about a command that begins with ${mended.name}.`, {
      hint: inline ? `Give the mended ${invocables.join(" or ")} command.` : "Leave the command out.",
    });
  const { invocables: old, ...launch } = recall(repository, "launch", trip) ?? {
    grant: { field, read: [field], write: [field] },
  };
  const invocable = old && !Array.isArray(old) ? { ...old, executable: mended.executable } : mended;
  remember(repository, "launch", trip, { ...launch, invocables: invocable });
}

/** Starts what tripped once more: as it was started in this clone, or else by the names in its report. */
export function runAgain(
  workspace: Workspace,
  { trip, inline, pinned, invocables, fields }: TripReport,
  starter: StartOptions,
): Promise<RunResult> {
  const [field] = fields;
  const launch = recall(workspace.repository, "launch", trip);
  if (launch) {
    const { grant, ...settings } = launch;
    return run(workspace, { ...starter, ...settings, ...grant, pinned });
  }
  if (inline)
    throw new FieldworkError("USAGE", `Only the clone in which ${trip} happened knows its command.`, {
      hint: `Give it: fieldwork trips discharge ${trip} --rerun -- ${invocables[0]} …`,
    });
  if (field !== undefined && invocables.length > 0) return run(workspace, { ...starter, invocables, field, pinned });
  throw new FieldworkError("USAGE", `The trip ${trip} is about no program, so there is nothing to run again.`, {
    hint: `Remove its cause, then run \`fieldwork trips discharge ${trip}\`.`,
  });
}

/**
 * Gives a new dispatch the work of the parked one that it follows, as writes of its own that pass every check again.
 * Versions that the parked one had itself replaced are left behind, and so is whatever has changed since.
 */
export async function carryOver(
  { repository, store }: Workspace,
  { dispatches }: TripReport,
  dispatch: Dispatch,
): Promise<void> {
  const targets = await Promise.all(dispatches.map((id) => findTarget(repository, id)));
  const parked = targets.find(
    (target) =>
      target?.hasBranch &&
      target.record.dispatches.some(({ id, invocable }) => id === target.id && invocable === dispatch.invocable.name),
  );
  if (!parked) return;
  const { shared, start, notices } = dispatch.run;
  const from = parked.record.start ?? startOf(parked.record);
  const [log, net, since] = await Promise.all([
    readLog(repository, ["--first-parent", "--no-merges", "--reverse", parked.tip, `^${from}`, "--"]),
    treeChanges(repository, from, parked.tip),
    treeChanges(repository, from, start.head ?? from),
  ]);
  const remaining = new Map(
    net.filter(({ path }) => !isEngineRecord(path)).map(({ path, after }) => [path, after?.id]),
  );
  const moved = new Set(since.map(({ path }) => path));
  const entries = await store.entriesOf(start.layout, net);
  let left = 0;
  for (const { changes, message } of log) {
    const kept = changes.filter(
      ({ path, after }) => remaining.has(path) && remaining.get(path) === after?.id && remaining.delete(path),
    );
    if (kept.length === 0) continue;
    try {
      if (kept.some(({ path }) => moved.has(path))) throw new FieldworkError("CONFLICT", "It has changed since.");
      const versions = new Map(
        kept.map(({ path, after }) => [path, { content: after ?? null, entry: entries.get(path) ?? null }]),
      );
      dispatch.wrote(shared.write(dispatch.member, versions, { subject: message.split("\n")[0] }));
    } catch (error) {
      if (!(error instanceof FieldworkError)) throw error;
      left++;
    }
  }
  if (left > 0)
    notices.push(`${left} of the paused program's commits no longer fit, and stay on ${parked.branch} only.`);
}
