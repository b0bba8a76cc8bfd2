import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { type Field, foldersAbove } from "@fieldwork/core";
import { type Blob, isRegular, readEach, type TreeChange, treeChanges } from "@fieldwork/git";
import { renamesSince } from "@fieldwork/git/history/renames";
import { Draft } from "@fieldwork/store/plan/draft";
import { editLinks, rebased, redirectReferences } from "@fieldwork/store/plan/references";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** Every file of a commit. */
export async function filesAt({ repository }: Workspace, commit: string): Promise<Map<string, Blob | undefined>> {
  return new Map((await treeChanges(repository, undefined, commit)).map(({ path, after }) => [path, after]));
}

/** Where files have gone in the current branch since some changes were made, so that those can follow them. */
export class FileMoves {
  private constructor(
    private readonly workspace: Workspace,
    /** The new paths of files and folders. */
    private readonly paths: ReadonlyMap<string, string>,
    /** The states in which the changes' references were written, and so resolve. */
    private readonly then: readonly Field[],
  ) {}

  /** `drift` is what has changed from the commit `from` to `HEAD`. Undefined if nothing has moved. */
  static async since(
    workspace: Workspace,
    from: string,
    drift: readonly TreeChange[],
    changes: readonly TreeChange[],
    then: () => Promise<Field[]>,
  ): Promise<FileMoves | undefined> {
    const { repository, store } = workspace;
    const { layout, status } = store;
    const written = new Set(changes.map(({ path }) => path));
    const isNote = (path: string): boolean => layout.slotOf(path) !== undefined;
    // A note that moved may have a new one in its place.
    const left = drift.filter(({ path, before, after }) =>
      after ? before && written.has(path) && isNote(path) : written.has(path) || isNote(path),
    );
    if (!status.head || left.length === 0 || drift.every(({ before }) => before)) return undefined;
    const roots = left.every(({ path }) => isNote(path)) ? layout.roots : [];
    const changed = new Set(drift.map(({ path }) => path));
    const made = new Set(changes.flatMap(({ path, before }) => (before ? [] : path)));
    // A rename that the changes make themselves is left out: the branch merely got it first.
    const renames = [...(await renamesSince(repository, from, status.head, roots))].filter(
      ([old, now]) => changed.has(old) && !made.has(now),
    );
    if (renames.length === 0) return undefined;

    const present = [...(await filesAt(workspace, status.head)).keys()];
    const added = new Set(drift.flatMap(({ path, before }) => (before ? [] : path)));
    const folders = new Set(present.flatMap(foldersAbove));
    const older = new Set(present.filter((path) => !added.has(path)).flatMap(foldersAbove));
    const paths = new Map(renames);
    // A folder has moved if it is gone, and its files have their old names in a new one.
    for (let [old, now] of renames)
      while (posix.basename(old) === posix.basename(now) && old.includes("/")) {
        [old, now] = [posix.dirname(old), posix.dirname(now)];
        if (!folders.has(old) && !older.has(now) && !paths.has(old)) paths.set(old, now);
      }
    return new FileMoves(workspace, paths, await then());
  }

  readonly pathOf = (path: string): string => {
    const moved = [...foldersAbove(path), path].findLast((each) => this.paths.has(each));
    return moved === undefined ? path : this.paths.get(moved) + path.slice(moved.length);
  };

  /** The new path of a chunk's file or folder, if it has one. */
  #newPlaceOf(id: string): { path: string; isFolder: boolean } | undefined {
    const file = this.then.map((field) => field.file(id)).find(Boolean);
    if (!file || file.chunk.origin === "builtin") return undefined;
    const isFolder = file.chunk.origin === "folder";
    const old = isFolder ? this.workspace.store.layout.folderOf(file.chunk.location) : file.path;
    return this.pathOf(old) === old ? undefined : { path: this.pathOf(old), isFolder };
  }

  hasMoved(id: string): boolean {
    return this.#newPlaceOf(id) !== undefined;
  }

  /** The id that a chunk has in the state `now`. */
  idOf(id: string, now: Field): string {
    const place = this.#newPlaceOf(id);
    if (!place) return id;
    if (!place.isFolder) return now.records.get(place.path)?.chunk?.id ?? id;
    const location = this.workspace.store.layout.locationOf(place.path);
    return (location && now.resolve(location, "folder")[0]) || id;
  }

  /**
   * The changes as if they had been made after the moves: at the files' new paths, and with the references that `mv`
   * would have mended. `blobs` are the files that they will meet.
   */
  async follow(
    changes: readonly TreeChange[],
    now: Field,
    blobs: ReadonlyMap<string, Blob | undefined>,
  ): Promise<TreeChange[]> {
    const [before, after] = await Promise.all([this.#mend(changes, "before", now), this.#mend(changes, "after", now)]);
    return changes.map((change, at) => {
      const path = this.pathOf(change.path);
      // `git mv` mends nothing, so the file may still be as it was.
      const isAsItWas = blobs.get(path)?.id === change.before?.id;
      return { path, before: isAsItWas ? change.before : before[at], after: after[at] };
    });
  }

  async #mend(changes: readonly TreeChange[], side: "before" | "after", field: Field): Promise<(Blob | undefined)[]> {
    const { repository, store } = this.workspace;
    const contents = await readEach(repository, changes, (change) =>
      isRegular(change[side]) && store.layout.slotOf(change.path) ? change[side].id : "0",
    );
    const texts = contents.map((bytes) => (bytes && isUtf8(bytes) ? bytes.toString() : undefined));
    const draft = new Draft({ field, layout: store.layout, read: () => undefined });
    for (const [at, { path }] of changes.entries()) if (texts[at]) draft.write(this.pathOf(path), texts[at]);

    const mended: (Blob | undefined)[] = [];
    for (const [at, { path: old, [side]: blob }] of changes.entries()) {
      const path = this.pathOf(old);
      if (texts[at]) this.#mendFile(draft, old, path);
      const text = draft.files.get(path);
      mended.push(blob && text && text !== texts[at] ? { ...blob, id: await repository.storeText(text) } : blob);
    }
    return mended;
  }

  #mendFile(draft: Draft, old: string, path: string): void {
    const file = draft.field.records.get(path);
    if (!file || file.chunk?.origin || (!file.chunk && file.placements.length === 0)) return;
    if (file.chunk)
      draft.edit(file, (text) =>
        editLinks(text, (form, target) => (form === "link" ? rebased(target, old, path, this.pathOf) : undefined)),
      );
    const { field } = draft;
    redirectReferences(draft, field.records.get(path) ?? file, (reference, via) => {
      const [meant] = this.then.map((then) => then.resolve(reference, via, old)).find((ids) => ids.length === 1) ?? [];
      if (meant === undefined || (old === path && !this.hasMoved(meant))) return undefined;
      const id = this.idOf(meant, field);
      return field.resolve(reference, via, path).join("\0") === id ? undefined : id;
    });
  }
}
