import { CONFIG_FILE, errorIn, type Field, memo, type Problem, Transition, Walk } from "@fieldwork/core";
import { type Blob, readObjects, type TreeChange } from "@fieldwork/git";
import type { ChainedCommit } from "@fieldwork/git/writer/importer";
import type { Target } from "@fieldwork/ledger/find-runs";
import { filesAfter, runCommit } from "@fieldwork/ledger/join-dispatches";
import type { MergeSide } from "@fieldwork/store/format/merge";
import type { Entries } from "@fieldwork/store/store";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { OpenConflict } from "../changes/conflicts.ts";
import { type FileMoves, filesAt } from "../changes/file-moves.ts";
import { rebaseChanges } from "../changes/rebase.ts";
import { dropDependents, type Finding, type Proposal } from "../findings/finding.ts";
import type { AcceptPlan } from "../plan.ts";
import { entriesAmong, neededNotes, notesSubject, planNotes } from "./snapshot-notes.ts";
import { type NotesNow, staleness } from "./staleness.ts";

/** What has happened in the current branch since the run, and who wins where both changed the same lines. */
interface BranchChanges {
  drift: readonly TreeChange[];
  moves: FileMoves | undefined;
  working: Field;
  winners: ReadonlyMap<string, MergeSide>;
}

/** The state that findings are replayed onto. */
interface ReplayContext extends BranchChanges, NotesNow {
  blobs: ReadonlyMap<string, Blob | undefined>;
  hasCause(finding: Finding): Promise<boolean>;
}

const keptOwn = (path: string): string => `you kept your own lines in ${path}`;

interface Attempt {
  /** Each with what it changes, which is nothing if that is in the branch already. */
  taken: Map<Finding, TreeChange[]>;
  applied: Entries;
  /** The findings that do not apply, and why. */
  unfit: Map<Finding, string>;
  /** Those that gave way in part to the person's own lines, with the file. */
  overruled: Map<Finding, string>;
  conflicts: OpenConflict[];
}

/**
 * Takes findings one by one onto the current branch. Merging would not do: git refuses to merge over untracked
 * notes, and a snapshot would bring back a draft that has since been deleted.
 */
export async function planReplay(
  workspace: Workspace,
  target: Target,
  proposal: Proposal,
  chosen: readonly Finding[],
  since: BranchChanges,
): Promise<AcceptPlan> {
  const { store } = workspace;
  const { head } = store.status;
  const { run } = target.record;
  const current = await store.at(head, store.layout);
  const drafts = await planNotes(workspace, target, proposal, chosen, current);

  // The blob that each path will have when a finding's turn comes: as at the run's start, unless it has changed since.
  const blobs = head && since.moves ? await filesAt(workspace, head) : new Map<string, Blob | undefined>();
  for (const { commit } of proposal.all.toReversed())
    for (const { path, before } of commit.changes) blobs.set(path, head ? before : undefined);
  for (const { path, after } of [...since.drift, ...drafts.own, ...drafts.shared]) blobs.set(path, after);
  const context: ReplayContext = {
    ...since,
    proposal,
    blobs,
    notes: drafts,
    committed: new Transition(current.field, entriesAmong(drafts, drafts.own)).after,
    hasCause: causeFinder(workspace, target),
  };

  // A finding may turn out not to apply after one that goes with it was taken, so the rest are tried again without both.
  const reasons = new Map<Finding, string>();
  let attempt: Attempt;
  do
    attempt = await tryInTurn(
      workspace,
      context,
      chosen.filter((finding) => !reasons.has(finding)),
    );
  while (leaveOut(chosen, attempt, reasons));

  const taken = [...attempt.taken.keys()];
  const dropped = [...reasons].map(([finding, reason]) => ({ finding, reason }));
  const inPart = [...attempt.overruled].map(([finding, path]) => ({ finding, reason: keptOwn(path) }));
  const present = taken.filter((finding) => attempt.taken.get(finding)?.length === 0);
  const plan = { mode: "replay" as const, taken, dropped, inPart, present, conflicts: attempt.conflicts };
  if (taken.length === 0) return { ...plan, notes: [], problems: [], changes: [], commits: [] };
  const needsConfig = taken.some(({ kind }) => kind !== "fix") && (await hasOtherMounts(workspace));
  const { own, shared, problems } = await neededNotes(workspace, drafts, {
    findings: taken,
    start: proposal.start.field,
    current: current.field,
    applied: attempt.applied,
    needsConfig,
  });
  const notes = own.map(({ path }) => path);
  const commits = [...attempt.taken].flatMap(([{ commit }, changes]): ChainedCommit[] => {
    const { author, message } = commit;
    return changes.length > 0 ? [{ author, time: author.time, message, files: filesAfter(changes) }] : [];
  });
  return {
    ...plan,
    notes,
    problems: [...(needsConfig && !notes.includes(CONFIG_FILE) ? [uncommittedConfig()] : []), ...problems],
    changes: [...shared, ...[...attempt.taken.values()].flat()],
    commits: [...(shared.length > 0 ? [runCommit(run, notesSubject(run), filesAfter(shared))] : []), ...commits],
  };
}

async function tryInTurn(
  { store, repository }: Workspace,
  context: ReplayContext,
  findings: Finding[],
): Promise<Attempt> {
  const { notes, moves, winners } = context;
  const blobs = new Map(context.blobs);
  const edited = new Set(store.status.dirty);
  for (const { path } of notes.own) edited.delete(path);
  const walk = new Walk(context.committed.records);
  walk.advance(entriesAmong(notes, notes.shared));

  const attempt: Attempt = {
    taken: new Map(),
    applied: new Map(),
    unfit: new Map(),
    overruled: new Map(),
    conflicts: [],
  };
  const changesNothing = (changes: readonly TreeChange[]): boolean =>
    changes.every(({ path, after }) => blobs.get(path)?.id === after?.id && blobs.get(path)?.mode === after?.mode);
  const lost = new Set<Finding>();
  for (const finding of findings) {
    const isFix = finding.kind === "fix";
    const written = finding.commit.changes;
    const changes = !moves
      ? written
      : isFix
        ? written.map((change) => ({ ...change, path: moves.pathOf(change.path) }))
        : await moves.follow(written, walk.field, blobs);
    if (changesNothing(changes)) {
      attempt.taken.set(finding, []);
      continue;
    }
    lost.add(finding);
    if (finding.needs.some((needed) => lost.has(needed))) continue;
    const inTheWay = changes.find(({ path }) => edited.has(path));
    const reason =
      staleness(finding, changes, walk.field, context) ??
      (isFix && !(await context.hasCause(finding)) ? "the change that it follows is not in this branch" : undefined) ??
      (inTheWay && `${inTheWay.path} has uncommitted edits. Commit or stash them, then accept again`);
    // A fix is for its line as that was, so no side can win a conflict over it.
    const merged = reason ? undefined : await rebaseChanges(repository, blobs, changes, isFix ? new Map() : winners);
    if (!merged || merged.open.length > 0) {
      if (merged && !isFix) attempt.conflicts.push(...merged.open);
      else attempt.unfit.set(finding, reason ?? "its line has changed since the run");
      continue;
    }
    const [overruled] = merged.overruled;
    if (overruled && changesNothing(merged.changes)) {
      attempt.unfit.set(finding, keptOwn(overruled));
      continue;
    }
    lost.delete(finding);
    if (overruled) attempt.overruled.set(finding, overruled);
    const entries = merged.changes === written ? finding.entries : await store.entriesOf(store.layout, merged.changes);
    walk.advance(entries);
    for (const [path, entry] of entries) attempt.applied.set(path, entry);
    for (const { path, after } of merged.changes) blobs.set(path, after);
    attempt.taken.set(finding, merged.changes);
  }
  return attempt;
}

/** Adds to `reasons` what an attempt shows cannot be taken whole. True if the attempt took some of that. */
function leaveOut(chosen: readonly Finding[], attempt: Attempt, reasons: Map<Finding, string>): boolean {
  const { taken, unfit, overruled } = attempt;
  const tied = new Set(chosen.flatMap((finding) => (reasons.has(finding) ? [] : finding.ties)));
  for (const [finding, reason] of unfit) reasons.set(finding, reason);
  for (const [finding, path] of overruled)
    if (tied.has(finding)) reasons.set(finding, `${keptOwn(path)}, so it cannot be taken whole`);
  dropDependents(chosen, reasons);
  // These were dropped without the reviewer's choice, and may hold, reworded, a text that another finding removes.
  const missed = [...unfit.keys(), ...overruled.keys()].filter(({ adds }) => adds);
  for (const finding of chosen) {
    const heir = finding.cuts && missed.find((other) => other !== finding && other.dispatch === finding.dispatch);
    if (heir && !reasons.has(finding) && taken.get(finding)?.length)
      reasons.set(
        finding,
        `its text may have gone into finding ${heir.number}. Leave that out by name to take this alone`,
      );
  }
  dropDependents(chosen, reasons);
  return [...taken.keys()].some((finding) => reasons.has(finding));
}

/** Makes a test of whether this branch has the commit that made a fix's line stale. Elsewhere the fix would falsify a true line. */
function causeFinder({ store, repository }: Workspace, { record }: Target): ReplayContext["hasCause"] {
  const { head } = store.status;
  const { base, snapshot } = record;
  const ancestors = new Map<string, Promise<boolean>>();
  const isHere = async (commit: string): Promise<boolean> =>
    head !== undefined && memo(ancestors, commit, () => repository.isAncestor(commit, head));
  return async ({ drift = [] }) =>
    !base ||
    (await isHere(base)) ||
    (await Promise.all(drift.map(({ since = base }) => since === snapshot || isHere(since)))).every(Boolean);
}

/** A replay is judged with the mounts on disk, so those must be the ones that the branch ends up with. */
async function hasOtherMounts({ store, repository }: Workspace): Promise<boolean> {
  const { head, dirty } = store.status;
  if (!dirty.includes(CONFIG_FILE)) return false;
  const [committed] = head ? await readObjects(repository, [`${head}:${repository.toGit(CONFIG_FILE)}`]) : [];
  return !committed || (await store.at(head)).layout.key !== store.layout.key;
}

const uncommittedConfig = (): Problem =>
  errorIn(
    "uncommitted-config",
    CONFIG_FILE,
    `${CONFIG_FILE} has uncommitted edits that the findings would depend on.`,
    "Commit it first.",
  );
