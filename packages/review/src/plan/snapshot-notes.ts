import { CONFIG_FILE, type Field, type FileRecord, type Problem, quotesStand, Transition } from "@fieldwork/core";
import { stagedChanges, type TreeChange, treeChanges } from "@fieldwork/git";
import { treeWith } from "@fieldwork/git/checkout/commit";
import { Journal } from "@fieldwork/git/writer/journal";
import type { Target } from "@fieldwork/ledger/find-runs";
import { fieldsOf } from "@fieldwork/ledger/run-record";
import type { Entries, State } from "@fieldwork/store/store";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { renamesAmong } from "../changes/ties.ts";
import type { Finding, Proposal } from "../findings/finding.ts";

/** The files of a snapshot that accepting its run may commit. */
export interface SnapshotNotes {
  /** The person's own, still uncommitted and still the same on disk. */
  own: TreeChange[];
  /** A teammate's, who published them with the run. */
  shared: TreeChange[];
  entries: Entries;
  /** Why each of the files that are unchanged but stay uncommitted does so. */
  held: Map<string, string>;
}

export const notesSubject = (run: string): string => `Add the notes that run ${run} read`;

const among = (changes: TreeChange[], paths: { has(path: string): boolean }): TreeChange[] =>
  changes.filter(({ path }) => paths.has(path));

export const entriesAmong = ({ entries }: SnapshotNotes, changes: readonly TreeChange[]): Entries =>
  new Map(changes.map(({ path }) => [path, entries.get(path) ?? null]));

export async function planNotes(
  workspace: Workspace,
  target: Target,
  { carried, start }: Proposal,
  chosen: readonly Finding[],
  current: State,
): Promise<SnapshotNotes> {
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

  // A snapshot may hold files that the run could not read. Only those in its field, or named by its findings, are
  // committed.
  const named = new Set([CONFIG_FILE, ...chosen.flatMap((finding) => filesUnder(finding, start.field))]);
  const fields = fieldsOf(target.record);
  const isInField = (path: string): boolean =>
    [start.field, current.field].some((field) => {
      const file = field.records.get(path);
      const ids = file?.chunk ? [file.chunk.id] : file ? endsOf(field, file) : [];
      return ids.length > 0 && ids.every((id) => fields.some((name) => field.lineage(id).has(name)));
    });
  const all = [...own, ...shared].filter(({ path }) => named.has(path) || isInField(path));
  const entries = await store.entriesOf(store.layout, all);
  for (;;) {
    const errors = new Transition(current.field, entries).newErrors();
    if (errors.length === 0) break;
    const named = errors.filter(({ file }) => entries.has(file)).map(({ file, message }) => [file, message] as const);
    // A fault that shows in a committed file comes from a draft that removes or changes one.
    const suspects = all.filter(({ path }) => entries.has(path));
    const changing = suspects.filter(({ before }) => before);
    const unnamed = (changing.length > 0 ? changing : suspects).map(
      ({ path }) => [path, errors[0]?.message ?? ""] as const,
    );
    for (const [path, message] of named.length > 0 ? named : unnamed) {
      entries.delete(path);
      held.set(path, `it would break this branch. ${message}`);
    }
  }
  return { own: among(own, entries), shared: among(shared, entries), entries, held };
}

/** The chunks that a file cannot be valid without. */
const endsOf = (field: Field, file: FileRecord): string[] =>
  field
    .placedBy(file)
    .flatMap(({ placement: { kind, chunk_id, scope_id } }) => (kind === "link" ? [] : [chunk_id, scope_id]));

/**
 * The files that a finding edits, and those of the chunks that it is about. Given the branch's field, it leaves out
 * the chunks that will do as they are there: a scope that it only joins, and a note that has the passages it quotes.
 */
function filesUnder({ commit, seen, evidence }: Finding, start: Field, current?: Field): string[] {
  const willDo = (id: string, content: string): boolean => {
    if (!current?.file(id)) return false;
    const quotes = evidence.flatMap((end) => (end.id === id && end.quote) || []);
    const stands = (quote: string): boolean => quotesStand([quote, ""], [current.body(id).text]);
    return content === "" || (quotes.length > 0 && quotes.every(stands));
  };
  const about = [...seen].flatMap(([id, content]) => (willDo(id, content) ? [] : (start.file(id)?.path ?? [])));
  return [...commit.changes.map(({ path }) => path), ...about];
}

interface AcceptedWork {
  findings: readonly Finding[];
  /** The field that the run began with, and that of the current branch. */
  start: Field;
  current: Field;
  applied: Entries;
  needsConfig: boolean;
}

/** Those of the notes that the findings cannot do without, and what the branch would then have wrong with it. */
export async function neededNotes(
  { repository }: Workspace,
  notes: SnapshotNotes,
  { findings, start, current, applied, needsConfig }: AcceptedWork,
): Promise<Pick<SnapshotNotes, "own" | "shared"> & { problems: Problem[] }> {
  const all = [...notes.own, ...notes.shared];
  const problemsWith = (paths: ReadonlySet<string>): Problem[] => {
    const committing = new Transition(current, entriesAmong(notes, among(all, paths)));
    return [...committing.newErrors(), ...new Transition(committing.after, applied).newErrors()];
  };
  // A draft that the person has moved comes in with the removal of its old file.
  const renames = [...(await renamesAmong(repository, all))].map((pair) => pair.map(({ path }) => path));
  const halves = new Map(renames.flatMap((pair) => pair.map((path) => [path, pair])));
  const needed = new Set(findings.flatMap((finding) => filesUnder(finding, start, current)));
  if (needsConfig || notes.shared.length > 0) needed.add(CONFIG_FILE);
  for (const path of needed) {
    const file = notes.entries.has(path) ? start.records.get(path) : undefined;
    const missing = file ? endsOf(start, file).filter((id) => !current.file(id)) : [];
    for (const other of [...(halves.get(path) ?? []), ...missing.flatMap((id) => start.file(id)?.path ?? [])])
      needed.add(other);
  }

  let [paths, problems] = [needed, problemsWith(needed)];
  // A draft can be needed in ways that no reference shows, as for a spec in it. Then each is left out that can be.
  const everything = new Set(all.map(({ path }) => path));
  if (problems.length > 0 && all.length > 0 && problemsWith(everything).length === 0) {
    [paths, problems] = [everything, []];
    for (let size = Infinity; paths.size < size; ) {
      size = paths.size;
      for (const path of [...paths].filter((each) => !needed.has(each))) {
        const fewer = new Set([...paths].filter((each) => !(halves.get(path) ?? [path]).includes(each)));
        if (problemsWith(fewer).length === 0) paths = fewer;
      }
    }
  }
  return { own: among(notes.own, paths), shared: among(notes.shared, paths), problems };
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
