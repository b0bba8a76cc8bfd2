import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import { CONFIG_FILE } from "@fieldwork/core";
import { type Blob, isRegular, type Repository, type TreeChange, treeChanges } from "@fieldwork/git";
import { checkoutStatus, throughSymlink } from "@fieldwork/git/checkout/files";
import { quotePath } from "@fieldwork/git/writer/importer";
import type { Layout } from "../layout.ts";

/** File times are coarse, so a file changed this recently could change again and keep the same time. */
const SETTLED_MS = 100;

/** Tracks changes to the working tree since a commit. It asks git, since file events are unreliable. */
export class WorkingEdits {
  /** Each file as it was last reported. */
  readonly #reported = new Map<string, Blob | undefined>();
  readonly #committed = new Map<string, Blob | undefined>();
  readonly #hashed = new Map<string, { stamp: string; blob: Blob }>();
  #head: string | undefined;
  #dirty: string[] = [];

  private constructor(
    private readonly repository: Repository,
    private readonly layout: Layout,
  ) {}

  static async from(repository: Repository, layout: Layout, start: string): Promise<WorkingEdits> {
    const edits = new WorkingEdits(repository, layout);
    for (const { path, after } of await treeChanges(repository, undefined, start, layout.roots)) {
      edits.#reported.set(path, after);
      edits.#committed.set(path, after);
    }
    edits.#head = start;
    return edits;
  }

  /** The changes since the last scan. If it rejects, say because a file vanished, the next scan still reports them. */
  async scan(): Promise<{ head: string | undefined; changes: TreeChange[] }> {
    const repository = this.repository;
    const { roots } = this.layout;
    const status = await checkoutStatus(repository, roots);
    const head = status.head ?? (await repository.emptyTree());
    const isOurs = (path: string): boolean => path === CONFIG_FILE || this.layout.slotOf(path) !== undefined;
    const dirty = status.dirty.filter(isOurs);
    const [moved, onDisk] = await Promise.all([treeChanges(repository, this.#head, head, roots), this.#hash(dirty)]);

    for (const { path, after } of moved) this.#committed.set(path, after);
    const changes: TreeChange[] = [];
    for (const path of new Set([...dirty, ...this.#dirty, ...moved.map((change) => change.path).filter(isOurs)])) {
      const [before, after] = [this.#reported, onDisk.has(path) ? onDisk : this.#committed].map((blobs) =>
        isRegular(blobs.get(path)) ? blobs.get(path) : undefined,
      );
      if (before?.id !== after?.id) changes.push({ path, before, after });
      this.#reported.set(path, after);
    }
    [this.#head, this.#dirty] = [head, dirty];
    return { head: status.head, changes };
  }

  /** Writes these files as git blobs, through the line-ending filters. Unchanged files are not read again. */
  async #hash(paths: readonly string[]): Promise<Map<string, Blob | undefined>> {
    const repository = this.repository;
    const blobs = new Map<string, Blob | undefined>();
    const unread: { path: string; stamp: string; mode: string }[] = [];
    for (const path of paths) {
      const stat = lstatSync(resolve(repository.root, path), { throwIfNoEntry: false });
      const stamp = stat && Date.now() - stat.ctimeMs > SETTLED_MS ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : "";
      const known = this.#hashed.get(path);
      blobs.set(path, stamp !== "" && known?.stamp === stamp ? known.blob : undefined);
      if (!blobs.get(path) && stat?.isFile() && !throughSymlink(repository, path))
        unread.push({ path, stamp, mode: this.#reported.get(path)?.mode ?? "100644" });
    }
    if (unread.length === 0) return blobs;
    const input = unread.map(({ path }) => `${quotePath(repository.toGit(path))}\n`).join("");
    const ids = (await repository.git.run(["hash-object", "-w", "--stdin-paths"], { input })).split("\n");
    for (const [at, { path, stamp, mode }] of unread.entries()) {
      const blob = { mode, id: ids[at] ?? "" };
      blobs.set(path, blob);
      this.#hashed.set(path, { stamp, blob });
    }
    return blobs;
  }
}
