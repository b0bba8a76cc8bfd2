import { posix } from "node:path";
import { lastSegment, MARKDOWN_EXTENSION, memo, tailOf } from "@fieldwork/core";
import { readEach } from "@fieldwork/git";
import { findRemovedFiles, type RemovedFile } from "@fieldwork/git/history/renames";
import { parseFile } from "@fieldwork/store/format/parse";
import type { Workspace } from "../workspace.ts";

/** Where git says that files went, so that a reference to an old name can be followed. */
export class RenameHistory {
  readonly #byTail = new Map<string, { path: string; location: string; target: string | null }[]>();
  /** The last old path of each file that moved. */
  readonly origins = new Map<string, string>();
  /** The ids and names that deleted files had written in them, which their paths do not show. */
  readonly #deleted = new Set<string | undefined>();

  constructor(
    private readonly workspace: Workspace,
    removed: ReadonlyMap<string, RemovedFile>,
  ) {
    const { layout } = workspace.store;
    for (const [path, { to: next }] of removed) {
      const location = layout.slotOf(path)?.location;
      if (!location) continue;
      let target = next;
      for (
        const seen = new Set([path]);
        target !== null && removed.has(target) && !seen.has(target) && !workspace.repository.isOnDisk(target);
        target = removed.get(target)?.to ?? null
      )
        seen.add(target);
      if (target !== null && !this.origins.has(target)) this.origins.set(target, path);
      memo(this.#byTail, tailOf(location), () => []).push({ path, location, target });
      // A folder moved if its files did, and kept their names.
      for (let [from, to] = [path, target ?? ""]; lastSegment(from) === lastSegment(to) && from !== to; ) {
        [from, to] = [posix.dirname(from), posix.dirname(to)];
        const folder = layout.locationOf(from);
        if (folder && from !== to)
          memo(this.#byTail, tailOf(folder), () => []).push({ path: from, location: folder, target: to });
      }
    }
  }

  static async read(workspace: Workspace, head: string | undefined, uncommitted: boolean): Promise<RenameHistory> {
    const { store, repository } = workspace;
    const found = await findRemovedFiles(repository, head, uncommitted ? store.status.dirty : [], store.layout.roots);
    const history = new RenameHistory(workspace, found);
    const deleted = [...found].filter(([path, { to }]) => to === null && store.layout.slotOf(path)?.holds === "chunk");
    const contents = await readEach(repository, deleted, ([, { blob }]) => blob);
    for (const [at, [path]] of deleted.entries()) {
      const chunk = parseFile(store.layout, path, contents[at] ?? "")?.record.chunk;
      history.#deleted.add(chunk?.id).add(chunk?.explicitName && chunk.name);
    }
    return history;
  }

  /** The location that the reference's chunk has now; null if it was deleted, undefined if git cannot tell. */
  of(reference: string): string | null | undefined {
    const wanted = reference
      .replace(MARKDOWN_EXTENSION, "")
      .replace(/^(?:\.\.?\/)+/, "")
      .toLowerCase();
    const ends = (whole: string): boolean =>
      `/${whole.replace(MARKDOWN_EXTENSION, "").toLowerCase()}`.endsWith(`/${wanted}`);
    const matches = (this.#byTail.get(tailOf(reference)) ?? []).filter(
      ({ path, location }) => ends(location) || ends(path),
    );
    const [target, ...others] = new Set(matches.map((match) => match.target));
    if (target === undefined && this.#deleted.has(reference)) return null;
    if (target === undefined || others.length > 0) return undefined;
    return target === null ? null : this.workspace.store.layout.locationOf(target);
  }
}
