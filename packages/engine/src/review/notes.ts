import { Transition } from "@fieldwork/core/transition";
import { treeWith } from "@fieldwork/store/git/commit";
import { Journal } from "@fieldwork/store/git/journal";
import { stagedChanges, type TreeChange, treeChanges } from "@fieldwork/store/git/objects";
import type { Entries, State } from "@fieldwork/store/store";
import type { Workspace } from "../workspace.ts";
import type { Proposal } from "./findings.ts";
import type { Target } from "./locate.ts";

/** What becomes of a snapshot's files when its run is accepted. */
export interface Notes {
  /** The person's own, still uncommitted and still the same on disk. */
  own: TreeChange[];
  /** A teammate's, who published them with the run. */
  shared: TreeChange[];
  entries: Entries;
  /** Why each of the files that are unchanged but stay uncommitted does so. */
  held: Map<string, string>;
}

export async function planNotes(
  workspace: Workspace,
  target: Target,
  { carried }: Proposal,
  current: State,
): Promise<Notes> {
  const { store, repository } = workspace;
  const { head } = store.status;
  const held = new Map<string, string>();
  if (carried.length === 0) return { own: [], shared: [], entries: new Map(), held };
  const dirty = new Set(store.status.dirty);
  const then = new Map(carried.map(({ path, after }) => [path, after?.id]));
  const onDisk = await treeWith(
    repository,
    head,
    [...then.keys()].filter((path) => dirty.has(path)),
  );
  const [now, staged] = await Promise.all([treeChanges(repository, head, onDisk), stagedChanges(repository, head)]);
  for (const { path, after } of staged) {
    if (then.has(path) && then.get(path) !== after?.id) held.set(path, "another version of it is staged");
  }
  const same = now.filter(({ path, after }) => then.has(path) && then.get(path) === after?.id && !held.has(path));
  // A deletion may be half of a move. If a new file stays behind, committing that half would lose the note.
  const unchanged = new Set(same.map(({ path }) => path));
  const leavesNewFile = now.some(({ path, before, after }) => after && !before && !unchanged.has(path));
  const own = same.filter(({ after }) => after || !leavesNewFile);
  const shared = (await isTeammates(workspace, target))
    ? await stillApplying(
        workspace,
        carried.filter(({ path }) => !dirty.has(path)),
      )
    : [];

  const all = [...own, ...shared];
  const entries = await store.entriesOf(store.layout, all);
  for (
    let errors = new Transition(current.field, entries).newErrors();
    errors.length > 0;
    errors = new Transition(current.field, entries).newErrors()
  ) {
    const named = errors.filter(({ file }) => entries.has(file)).map(({ file, message }) => [file, message] as const);
    // A fault that shows in a committed file comes from a draft that removes or changes one.
    const suspects = all.filter(({ path }) => entries.has(path));
    const changing = suspects.filter(({ before }) => before);
    const unnamed = (changing.length > 0 ? changing : suspects).map(
      ({ path }) => [path, errors[0]?.message ?? ""] as const,
    );
    for (const [path, message] of named.length > 0 ? named : unnamed) {
      entries.delete(path);
      held.set(path, message);
    }
  }
  const kept = (changes: TreeChange[]): TreeChange[] => changes.filter(({ path }) => entries.has(path));
  return { own: kept(own), shared: kept(shared), entries, held };
}

/** A note that is missing here is a deleted draft if the run is ours, and one that we never had if it came from a remote. */
async function isTeammates({ repository }: Workspace, { record }: Target): Promise<boolean> {
  if (Journal.wasMadeHere(repository, record.run)) return false;
  const copies = await repository.refs(
    ...["refs/remotes", "refs/fieldwork/synced"].map((place) => `${place}/**/fieldwork/*/${record.run}*`),
  );
  return copies.size > 0;
}

/** The changes whose files are in the current branch as they were before. */
async function stillApplying({ repository, store }: Workspace, changes: TreeChange[]): Promise<TreeChange[]> {
  const { head } = store.status;
  const files = head ? await treeChanges(repository, undefined, head, store.layout.roots) : [];
  const blobs = new Map(files.map(({ path, after }) => [path, after?.id]));
  return changes.filter(({ path, before }) => blobs.get(path) === before?.id);
}
