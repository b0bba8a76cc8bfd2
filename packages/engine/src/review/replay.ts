import { isDeepStrictEqual } from "node:util";
import { errorIn, type Problem } from "@fieldwork/core/errors";
import type { Field } from "@fieldwork/core/field";
import { contentOf } from "@fieldwork/core/fingerprint";
import { memo } from "@fieldwork/core/memo";
import { Transition } from "@fieldwork/core/transition";
import { Walk } from "@fieldwork/core/walk";
import type { Side } from "@fieldwork/store/format/merge";
import type { ChainedCommit } from "@fieldwork/store/git/importer";
import { type Blob, readObjects, type TreeChange, treeChanges } from "@fieldwork/store/git/objects";
import type { Repository } from "@fieldwork/store/git/repository";
import { CONFIG_FILE } from "@fieldwork/store/layout";
import type { Entries } from "@fieldwork/store/store";
import { runCommit } from "../run/gathering.ts";
import type { Workspace } from "../workspace.ts";
import type { Finding, Proposal } from "./findings.ts";
import type { Target } from "./locate.ts";
import { type OpenConflict, settleConflicts } from "./merge.ts";
import { type Notes, planNotes } from "./notes.ts";
import type { AcceptPlan } from "./plan.ts";

const filesOf = (changes: readonly TreeChange[]): ChainedCommit["files"] =>
  changes.map(({ path, after }) => [path, after ?? null]);

/**
 * Takes findings one by one onto the current branch. Merging would not do: git refuses to merge over untracked
 * notes, and a snapshot would bring back a draft that has since been deleted.
 */
export async function planReplay(
  workspace: Workspace,
  target: Target,
  proposal: Proposal,
  chosen: readonly Finding[],
  winners: ReadonlyMap<string, Side>,
): Promise<AcceptPlan> {
  const { store, repository } = workspace;
  const { head, dirty } = store.status;
  const { run } = target.record;
  const [current, working, drift] = await Promise.all([
    store.at(head, store.layout),
    store.working(),
    head ? treeChanges(repository, proposal.start.head, head) : [],
  ]);
  const notes = await planNotes(workspace, target, proposal, current);
  const entriesOf = (changes: TreeChange[]): Entries =>
    new Map(changes.map(({ path }) => [path, notes.entries.get(path) ?? null]));
  const committed = new Transition(current.field, entriesOf(notes.own)).after;
  const walk = new Walk(committed.records);
  const applied = entriesOf(notes.shared);
  walk.advance(applied);

  // The blob that each path will have when a finding's turn comes: as at the run's start, unless it has moved since.
  const blobs = new Map<string, Blob | undefined>();
  for (const { commit } of proposal.all.toReversed())
    for (const { path, before } of commit.changes) blobs.set(path, head ? before : undefined);
  for (const { path, after } of [...drift, ...notes.own, ...notes.shared]) blobs.set(path, after);
  const edited = new Set(dirty);
  for (const { path } of notes.own) edited.delete(path);

  const plan: AcceptPlan = {
    mode: "replay",
    notes: notes.own.map(({ path }) => path),
    taken: [],
    dropped: [],
    problems: [],
    conflicts: [],
    changes: [...notes.shared],
    commits: [],
  };
  const commitOwn = (subject: string, changes: TreeChange[]): void => {
    if (changes.length > 0) plan.commits.push(runCommit(run, subject, filesOf(changes)));
  };
  commitOwn(`Add the notes that run ${run} read`, notes.shared);
  const { base, snapshot } = target.record;
  const ancestors = new Map<string, Promise<boolean>>();
  const isHere = async (commit: string): Promise<boolean> =>
    head !== undefined && memo(ancestors, commit, () => repository.isAncestor(commit, head));
  // A fix that is right on one branch makes a true line false on another.
  const hasCause = async ({ drift = [] }: Finding): Promise<boolean> =>
    !base ||
    (await isHere(base)) ||
    (await Promise.all(drift.map(({ since = base }) => since === snapshot || isHere(since)))).every(Boolean);
  const lost = new Set<Finding>();
  for (const finding of chosen) {
    const { changes, author, message } = finding.commit;
    if (
      changes.every(({ path, after }) => blobs.get(path)?.id === after?.id && blobs.get(path)?.mode === after?.mode)
    ) {
      plan.taken.push(finding);
      continue;
    }
    const need = finding.needs.find((needed) => lost.has(needed));
    const inTheWay = changes.find(({ path }) => edited.has(path));
    const isFix = finding.kind === "fix";
    const reason = need
      ? `it needs finding ${need.number}`
      : (staleness(finding, { next: walk.field, committed, working: working.field }, notes) ??
        (isFix && !(await hasCause(finding)) ? "the change that it follows is not in this branch" : undefined) ??
        (inTheWay &&
          `${inTheWay.path} has uncommitted edits${isFix ? ". Commit or stash them, then accept again" : ""}`));
    // A fix is for its line as that was, so no side can win a conflict over it.
    const merged = reason ? undefined : await onto(repository, blobs, changes, isFix ? new Map() : winners);
    if (!merged || merged.open.length > 0) {
      lost.add(finding);
      if (reason || isFix) plan.dropped.push({ finding, reason: reason || "its line has changed since the run" });
      else plan.conflicts.push(...(merged?.open ?? []));
      continue;
    }
    const entries = merged.changes === changes ? finding.entries : await store.entriesOf(store.layout, merged.changes);
    walk.advance(entries);
    for (const [path, entry] of entries) applied.set(path, entry);
    for (const { path, after } of merged.changes) blobs.set(path, after);
    plan.taken.push(finding);
    plan.changes.push(...merged.changes);
    plan.commits.push({ author, time: author.time, message, files: filesOf(merged.changes) });
  }
  const restsOnConfig = chosen.some(({ kind }) => kind !== "fix");
  plan.problems = [
    ...(restsOnConfig ? await configProblems(workspace, plan.notes) : []),
    ...new Transition(committed, applied).newErrors(),
  ];
  // The person's notes come in only for the findings that rest on them.
  if (plan.taken.length === 0) return { ...plan, notes: [], changes: [], commits: [] };
  return plan;
}

/** A replay is judged with the mounts on disk, so those must be the ones that the branch ends up with. */
async function configProblems({ store, repository }: Workspace, notes: readonly string[]): Promise<Problem[]> {
  const { head, dirty } = store.status;
  if (!dirty.includes(CONFIG_FILE) || notes.includes(CONFIG_FILE)) return [];
  const [committed] = head ? await readObjects(repository, [`${head}:${repository.toGit(CONFIG_FILE)}`]) : [];
  if (committed && (await store.at(head)).layout.key === store.layout.key) return [];
  const message = `${CONFIG_FILE} has uncommitted edits that the findings would depend on.`;
  return [errorIn("uncommitted-config", CONFIG_FILE, message, "Commit it first.")];
}

/** A finding's changes, merged with whatever has happened to the same files since. */
async function onto(
  repository: Repository,
  blobs: ReadonlyMap<string, Blob | undefined>,
  changes: TreeChange[],
  winners: ReadonlyMap<string, Side>,
): Promise<{ changes: TreeChange[]; open: OpenConflict[] }> {
  const contested = changes.filter(
    ({ path, before, after }) => ![before, after].some((blob) => isDeepStrictEqual(blob, blobs.get(path))),
  );
  if (contested.length === 0) return { changes, open: [] };
  const conflicts = contested.map(({ path, before, after }) => ({
    path,
    base: before,
    mine: blobs.get(path),
    theirs: after,
  }));
  const { settled, open } = await settleConflicts(repository, conflicts, winners);
  const merged = changes.map(async (change): Promise<TreeChange> => {
    const content = settled.get(change.path);
    if (typeof content !== "string") return content === undefined ? change : { ...change, after: content ?? undefined };
    return { ...change, after: { mode: "100644", id: await repository.storeText(content) } };
  });
  return { changes: await Promise.all(merged), open };
}

/** Why a finding no longer applies. A chunk that it edits itself is not judged here, but merged. */
function staleness(
  { seen, entries }: Finding,
  { next, committed, working }: Record<"next" | "committed" | "working", Field>,
  { held }: Notes,
): string | undefined {
  for (const [id, content] of seen) {
    const [there, before, onDisk] = [next, committed, working].map((field) => contentOf(field, id));
    const isEdited = entries.has(next.file(id)?.path ?? "");
    const isGone = there === undefined || (before !== undefined && onDisk === undefined);
    if (!isGone && (isEdited || content === "" || (there === content && (before === undefined || onDisk === before))))
      continue;
    const why = held.get(working.file(id)?.path ?? "");
    return why
      ? `${id} stays uncommitted: ${why}`
      : `${id} ${onDisk === undefined ? "is gone" : "has changed since the run"}`;
  }
  return undefined;
}
