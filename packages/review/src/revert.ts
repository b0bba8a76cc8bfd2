import { type Field, FieldworkError, inert, isEngineRecord, refusal, Transition } from "@fieldwork/core";
import { type Blob, type TreeChange, treeChanges } from "@fieldwork/git";
import { requireIdentity, requireNoOperationUnderWay } from "@fieldwork/git/checkout/commit";
import { mergeIntoCheckout } from "@fieldwork/git/transaction/merge";
import { FIELDWORK_IDENTITY, importChain } from "@fieldwork/git/writer/importer";
import { arrivalsIn } from "@fieldwork/ledger/arrivals";
import { requireTarget, type Target } from "@fieldwork/ledger/find-runs";
import { filesAfter } from "@fieldwork/ledger/join-dispatches";
import { type MergeState, NOT_MERGED } from "@fieldwork/ledger/merges/merge-state";
import { netChanges } from "@fieldwork/ledger/snapshots";
import { readVerdicts, type Verdict, verdictRecord } from "@fieldwork/ledger/verdicts";
import type { MergeSide } from "@fieldwork/store/format/merge";
import { CHANGE_GUARDS } from "@fieldwork/workspace/guards";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type AppliedChanges, acceptedChanges, mergedChanges } from "./applied-changes.ts";
import { conflictError, type OpenConflict } from "./changes/conflicts.ts";
import { FileMoves, filesAt } from "./changes/file-moves.ts";
import { rebaseChanges } from "./changes/rebase.ts";
import { tiesAmong } from "./changes/ties.ts";
import { type Finding, tally } from "./findings/finding.ts";
import { readProposal } from "./findings.ts";
import { REVIEW_GUARDS } from "./guards.ts";
import { mergeKindOf } from "./plan/merge.ts";
import { summarise } from "./runs.ts";
import { broughtIn, takenBy } from "./selection.ts";
import { verdictOn } from "./verdict.ts";

export interface Reverted {
  id: string;
  commit: string;
  summary: string;
  /** The files that stay as they are, because undoing them would be half of a change. */
  kept: string[];
}

/** The findings that are in the current branch. Of a run that was undone by hand, some files may still be. */
async function toTakeOut(
  workspace: Workspace,
  target: Target,
  own: Finding[],
  verdicts: readonly Verdict[],
  { files }: MergeState,
  wasAccepted: boolean,
): Promise<{ findings: Finding[]; isIn: boolean }> {
  const { id, record, rebuiltFrom } = target;
  if (rebuiltFrom) {
    const [file, landing] = Object.entries(rebuiltFrom.files).find(([, { isMixed }]) => isMixed) ?? [];
    if (!landing || wasAccepted) return { findings: own, isIn: true };
    const commit = landing.commit.slice(0, 12);
    throw new FieldworkError(
      "CONFLICT",
      `The commits of ${id} are gone, and ${commit} may have changed more in ${file} than the run did.`,
      { file, hint: `Restore ${target.branch} and repeat this command, or take back all of it: git revert ${commit}` },
    );
  }
  const [run] = await summarise(workspace, [target], verdicts);
  if (run?.here || run?.status === "reverted")
    return { findings: broughtIn(own, record.run, verdicts, true), isIn: run.here };
  const judged = broughtIn(own, record.run, verdicts, false);
  const hasLanded = ({ commit }: Finding): boolean => commit.changes.some(({ path }) => Object.hasOwn(files, path));
  if (wasAccepted && judged.length > 0) return { findings: judged, isIn: true };
  return { findings: (judged.length > 0 ? judged : own).filter(hasLanded), isIn: true };
}

/**
 * Undoes what landed in `blobs`, the files of the current branch. Where the person's own version of a file wins, or the
 * file is gone, the changes that go with its change are not made either.
 */
async function undo(
  workspace: Workspace,
  head: string,
  blobs: Map<string, Blob | undefined>,
  { changes, from, to, doubtful }: AppliedChanges,
  winners: ReadonlyMap<string, MergeSide>,
): Promise<{ changes: TreeChange[]; open: OpenConflict[]; kept: string[] }> {
  const { repository, store } = workspace;
  const fieldAt = async (commit: string): Promise<Field> => (await store.at(commit, store.layout)).field;
  const inverse = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
  // A file that a later accept had moved is back in its place by now.
  const drift = (await treeChanges(repository, to, head)).filter(({ path, after }) => after || !blobs.get(path));
  const moves = await FileMoves.since(workspace, to, drift, inverse, () => Promise.all([to, from].map(fieldAt)));
  const wanted = moves ? await moves.follow(inverse, await fieldAt(head), blobs) : inverse;
  const gone = wanted.filter(({ path, before }) => before && !blobs.get(path));
  const sides = new Map(winners);
  for (const path of [...doubtful, ...gone.map(({ path }) => path)]) sides.set(path, "mine");
  const result = await rebaseChanges(repository, blobs, wanted, sides);

  const unmade = new Set(result.overruled);
  const kept = new Set<string>();
  const ties = unmade.size > 0 ? [...(await tiesAmong(repository, wanted))] : [];
  for (const path of unmade)
    for (const [change, { needs }] of ties) {
      if (![...needs].some((needed) => needed.path === path)) continue;
      // Putting a removed file back loses nothing, whatever became of the file that took its text.
      if (!change.before && !blobs.get(path)) continue;
      unmade.add(change.path);
      kept.add(change.path);
    }
  const made = result.changes
    .filter(({ path }) => !kept.has(path))
    .map(({ path, after }) => ({ path, before: blobs.get(path), after }));
  for (const { path, after } of made) blobs.set(path, after);
  return { changes: made, open: result.open, kept: [...kept].filter((path) => blobs.get(path)) };
}

/** Takes a run's findings out of the current branch with a new commit, however they came in. */
export async function revert(
  workspace: Workspace,
  name: string,
  winners: ReadonlyMap<string, MergeSide>,
): Promise<Reverted> {
  const { repository, store } = workspace;
  await REVIEW_GUARDS.collect((guard) => guard.authorize?.(repository));
  const { head } = store.status;
  requireNoOperationUnderWay(repository);
  const [target, verdicts] = await Promise.all([
    requireTarget(repository, name),
    readVerdicts(repository),
    requireIdentity(repository),
  ]);
  const { id, record, dispatch } = target;
  const nothing = new FieldworkError("CONFLICT", `Nothing of ${id} is in this branch.`, {
    hint: "`fieldwork runs` shows which runs were accepted.",
  });
  if (!head) throw nothing;
  const [{ all, own, unfixed }, current, blobs, arrivals, accepted] = await Promise.all([
    readProposal(workspace, target),
    store.at(head),
    filesAt(workspace, head),
    target.rebuiltFrom ? undefined : arrivalsIn(repository, head, [target], verdicts),
    acceptedChanges(repository, head, { ...target, record: target.rebuiltFrom ? { ...record, base: null } : record }),
  ]);
  const arrival = arrivals?.get(record.run) ?? NOT_MERGED;
  const { findings, isIn } = await toTakeOut(workspace, target, own, verdicts, arrival, accepted.length > 0);
  if (findings.length === 0) throw nothing;

  // An accept's merge commit shows exactly what it changed, but can be used only if no other dispatch came in with it.
  const taken = takenBy(verdicts.filter(({ run }) => run === record.run));
  const isOwn = new Set(own);
  const written = new Set(own.flatMap(({ entries }) => [...entries.keys()]));
  const isWork = ({ path }: TreeChange): boolean => !isEngineRecord(path) || written.has(path);
  const exact = (all.every((finding) => isOwn.has(finding) || !taken.has(finding.id)) ? accepted : []).map(
    (landed) => ({ ...landed, changes: landed.changes.filter(isWork) }),
  );
  const others = findings.filter((finding) => exact.length === 0 || !(target.rebuiltFrom || taken.has(finding.id)));
  const steps = [
    ...(others.length > 0 ? [await mergedChanges(repository, head, target, others, arrival)] : []),
    ...exact,
  ];
  const undone = [];
  for (const landed of steps) {
    const result = await undo(workspace, head, blobs, landed, isIn ? winners : new Map([[".", "mine"]]));
    if (result.open.length > 0) throw conflictError(`revert ${id}`, result.open);
    undone.push(result);
  }
  const changes = netChanges(undone);
  if (!isIn && changes.length === 0) throw nothing;
  const files = new Map(filesAfter(changes));
  const [amended] = store.layout.isBare
    ? []
    : await CHANGE_GUARDS.collect((guard) => guard.needsApproval?.([...files.keys()]));
  if (amended)
    throw new FieldworkError("POLICY_VIOLATION", `Reverting ${id} would change ${amended}, which takes an approval.`, {
      file: amended,
      hint: "Edit it back, run `fieldwork policy approve constitution` and commit. Then repeat this command.",
    });
  const [entries, working] = await Promise.all([store.entriesOf(current.layout, changes), store.working()]);
  const inBranch = new Transition(current.field, entries).newErrors();
  const problems = inBranch.length > 0 ? inBranch : new Transition(working.field, entries).newErrors();
  if (problems.length > 0) throw refusal(`Later work rests on ${id}`, problems, "Revert or remove that work first.");

  const summary = tally(findings);
  const message = `Revert ${dispatch ? "dispatch" : "run"} ${id}: ${summary}\n\nRun: ${record.run}`;
  const undoing = { author: FIELDWORK_IDENTITY, message: `${inert(message)}\n`, files: [...files] };
  const judged = { accepted: [], rejected: [...findings, ...unfixed] };
  const verdict = await verdictRecord(repository, verdictOn(target, "reverted", judged, findings));
  const commit = await importChain(repository, head, [undoing], (tip) =>
    mergeIntoCheckout(repository, head, tip, message, verdict, mergeKindOf(findings)),
  );
  return { id, commit, summary, kept: undone.flatMap(({ kept }) => kept) };
}
