import type { Field } from "@fieldwork/core/field";
import { contentOf } from "@fieldwork/core/fingerprint";
import { isEmpty, Transition } from "@fieldwork/core/transition";
import { Walk } from "@fieldwork/core/walk";
import { treeWith } from "@fieldwork/store/git/commit";
import { FIELDWORK } from "@fieldwork/store/git/importer";
import { type TreeChange, treeChanges } from "@fieldwork/store/git/objects";
import type { Entries, State } from "@fieldwork/store/store";
import { runRecordPath } from "../run/names.ts";
import { type RunRecord, startOf } from "../run/record.ts";
import type { Workspace } from "../workspace.ts";
import type { Finding, Proposal } from "./findings.ts";
import type { Target } from "./locate.ts";
import type { AcceptPlan } from "./plan.ts";

/**
 * Takes findings one by one onto the current branch. Merging would not do: git refuses to merge over untracked
 * notes, and a snapshot would bring back a draft that has since been deleted.
 */
export async function planReplay(
  workspace: Workspace,
  target: Target,
  { all }: Proposal,
  chosen: readonly Finding[],
): Promise<AcceptPlan> {
  const { store, repository } = workspace;
  const { head, dirty } = store.status;
  const { record } = target;
  const [current, working, drift] = await Promise.all([
    store.at(head, store.layout),
    store.working(),
    head ? treeChanges(repository, startOf(record), head) : [],
  ]);
  const notes = await unchangedNotes(workspace, record, current);
  const ground = new Walk(current.records);
  ground.advance(notes.entries);
  const walk = new Walk(ground.field.records);

  // The blob that each path will have when a finding's turn comes: as at the run's start, unless it has moved since.
  const blobs = new Map<string, string | undefined>();
  for (const { commit } of all.toReversed())
    for (const { path, before } of commit.changes) blobs.set(path, head ? before?.id : undefined);
  for (const { path, after } of [...drift, ...notes.changes]) blobs.set(path, after?.id);
  const edited = new Set(dirty);
  for (const { path } of notes.changes) edited.delete(path);

  const plan: AcceptPlan = {
    mode: "replay",
    notes: notes.changes.map(({ path }) => path),
    taken: [],
    dropped: [],
    problems: [],
    conflicts: [],
    commits: [],
  };
  const applied: Entries = new Map();
  const lost = new Set<Finding>();
  for (const finding of chosen) {
    const { changes, author, message } = finding.commit;
    const isThere = changes.every(({ path, after }) => blobs.get(path) === after?.id);
    const need = finding.needs.find((needed) => lost.has(needed));
    const overwritten = changes.find(({ path, before }) => blobs.get(path) !== before?.id || edited.has(path));
    const reason = need
      ? `it needs finding ${need.number}`
      : (staleness(finding, walk.field, ground.field, working.field) ??
        (overwritten && `${overwritten.path} has changed since the run`));
    if (reason && !isThere) {
      lost.add(finding);
      plan.dropped.push({ finding, reason });
      continue;
    }
    plan.taken.push(finding);
    // Another run may have brought the same finding in a file of its own.
    if (isThere || (finding.kind !== "change" && isEmpty(new Transition(walk.field, finding.entries).difference)))
      continue;
    walk.advance(finding.entries);
    for (const [path, entry] of finding.entries) applied.set(path, entry);
    for (const { path, after } of changes) blobs.set(path, after?.id);
    plan.commits.push({
      author,
      time: author.time,
      message,
      files: changes.map(({ path, after }) => [path, after ?? null]),
    });
  }
  plan.problems = new Transition(ground.field, applied).newErrors();

  const [own] = target.dispatch ? [] : await treeChanges(repository, head, target.runTip, [runRecordPath(record.run)]);
  if (own?.after) {
    const message = `Record run ${record.run}\n\nRun: ${record.run}\n`;
    plan.commits.push({
      author: FIELDWORK,
      time: Math.floor(Date.now() / 1000),
      message,
      files: [[own.path, own.after]],
    });
  }
  return plan;
}

function staleness({ seen }: Finding, next: Field, committed: Field, working: Field): string | undefined {
  for (const [id, content] of seen) {
    const [there, onDisk] = [contentOf(next, id), contentOf(working, id)];
    const before = contentOf(committed, id);
    if (there === undefined || (before !== undefined && onDisk === undefined))
      return `${id} ${onDisk === undefined ? "is gone" : "has changed since the run"}`;
    if (content !== "" && (there !== content || (before !== undefined && onDisk !== before)))
      return `${id} has changed since the run`;
  }
  return undefined;
}

/** The snapshot's files that are still uncommitted and still the same on disk, less any that cannot stand without the others. */
async function unchangedNotes(
  { store, repository }: Workspace,
  { base, snapshot }: RunRecord,
  current: State,
): Promise<{ changes: TreeChange[]; entries: Entries }> {
  const { head, dirty } = store.status;
  const uncommitted = new Set(dirty);
  const taken = snapshot
    ? (await treeChanges(repository, base ?? undefined, snapshot)).filter(({ path }) => uncommitted.has(path))
    : [];
  if (taken.length === 0) return { changes: [], entries: new Map() };
  const then = new Map(taken.map(({ path, after }) => [path, after?.id]));
  const now = await treeChanges(repository, head, await treeWith(repository, head, [...then.keys()]));
  const same = now.filter(({ path, after }) => then.has(path) && then.get(path) === after?.id);
  const entries = await store.entriesOf(store.layout, same);
  for (;;) {
    const errors = new Transition(current.field, entries).newErrors();
    if (errors.length === 0) return { changes: same.filter(({ path }) => entries.has(path)), entries };
    const held = errors.filter(({ file }) => entries.delete(file));
    // The fault shows in a committed file, so it comes from a draft that removes or changes one.
    const culprits = held.length > 0 ? [] : same.filter(({ path, before }) => before && entries.delete(path));
    if (held.length + culprits.length === 0) entries.clear();
  }
}
