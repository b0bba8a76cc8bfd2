import { join } from "node:path";
import { CONFIG_FILE, type Entry, Field, FieldworkError, NO_RECORDS, Overlay } from "@fieldwork/core";
import {
  isRegular,
  type Repository,
  readNewVersions,
  readObjects,
  stagedChanges,
  type TreeChange,
  treeChanges,
} from "@fieldwork/git";
import { aliasesAmong } from "@fieldwork/git/checkout/case-aliases";
import { type CheckoutStatus, checkoutStatus, readWorkingFile } from "@fieldwork/git/checkout/files";
import pLimit from "p-limit";
import type { Config } from "./config.ts";
import { discardIndex } from "./index/damage.ts";
import { INDEX_VERSION, RecordIndex } from "./index/record-index.ts";
import { BARE, Layout } from "./layout.ts";

/** The workspace as it is in the working tree, in git's index, or in a commit. */
export interface State {
  field: Field;
  /** How this state differs from the indexed commit. */
  records: Overlay;
  layout: Layout;
  /** The commit or tree that it is, or that it builds on. */
  head: string | undefined;
}

export type Entries = Map<string, Entry | null>;

/** Loaded lazily: the parsers take longer to load than most commands take to run, and a clean checkout needs none. */
const loadParser = (): Promise<typeof import("./format/parse.ts")> => import("./format/parse.ts");

const INDEX_BATCH = 2500;

/** SQLite blocks the thread while it waits for its write lock, so two updates in one process would deadlock. */
const oneAtATime = pLimit(1);

export const noWorkspace = (): FieldworkError =>
  new FieldworkError("USAGE", `There is no ${CONFIG_FILE} here or in a folder above.`, {
    hint: "Run `fieldwork init` to make a workspace.",
  });

/** Reads any state of one workspace or, where there is none, of the repository's prose. */
export class Store {
  readonly layout: Layout;

  private constructor(
    readonly repository: Repository,
    private readonly index: RecordIndex,
    readonly config: Config,
    private readonly configText: string,

    /** The checkout as it was when the store was opened. */
    readonly status: CheckoutStatus,
  ) {
    this.layout = new Layout(config);
  }

  static indexFile(repository: Repository): string {
    return join(repository.localDir, `index-v${INDEX_VERSION}-${encodeURIComponent(repository.prefix)}.sqlite`);
  }

  static discardIndex(repository: Repository): void {
    discardIndex(Store.indexFile(repository));
  }

  static async open(repository: Repository): Promise<Store> {
    const bytes = readWorkingFile(repository, CONFIG_FILE);
    const configText = bytes?.toString() ?? JSON.stringify(BARE);
    // Start `git status` while the index opens, unless there are mounts, whose folders are not known yet.
    const early = /^[^#]*mounts/m.test(configText) ? undefined : checkoutStatus(repository, new Layout({}).roots);
    early?.catch(() => undefined);
    const index = RecordIndex.open(Store.indexFile(repository));
    const known = index.summary?.configText === configText ? index.summary.config : undefined;
    const config = bytes ? (known ?? (await import("./config.ts")).parseConfig(bytes, repository.prefix)) : BARE;
    const isPlain = early && Object.keys(config.mounts).length === 0;
    const status = await (isPlain ? early : checkoutStatus(repository, new Layout(config).roots));
    // Otherwise, deleting the config or replacing it with a symlink would bypass the workspace's policies.
    if (!bytes && (status.dirty.includes(CONFIG_FILE) || repository.isOnDisk(CONFIG_FILE))) {
      index.close();
      throw noWorkspace();
    }
    const store = new Store(repository, index, config, configText, status);
    const isCurrent = (): boolean =>
      index.summary?.configText === configText && index.summary.commit === store.status.head;
    if (!isCurrent()) await oneAtATime(() => index.update(async () => (isCurrent() ? undefined : store.#reindex())));
    return store;
  }

  /** Extends `status` to these files. By default it covers only those under the layout's roots. */
  async lookAt(paths: readonly string[]): Promise<void> {
    const others = [...new Set(paths)].filter((path) => !this.layout.slotOf(path));
    if (others.length === 0) return;
    const { dirty } = await checkoutStatus(this.repository, others);
    this.status.dirty = [...new Set([...this.status.dirty, ...dirty])];
  }

  /** The working tree as it is now, with the uncommitted edits of the `wanted` paths. */
  async working(wanted: (path: string) => boolean = () => true): Promise<State> {
    const { head, dirty } = this.status;
    const state = await this.at(head, this.layout);
    const paths = dirty.filter((path) => wanted(path) && this.layout.slotOf(path));
    if (paths.length === 0) return state;
    const { parseFile } = await loadParser();
    const aliases = aliasesAmong(this.repository, paths);
    const read = (path: string): Entry | null => {
      const bytes = aliases.has(path) ? undefined : readWorkingFile(this.repository, path);
      return bytes ? parseFile(this.layout, path, bytes) : null;
    };
    state.records.apply(new Map(paths.map((path) => [path, read(path)])));
    return state;
  }

  /** The state of a commit or a tree, read with its own mounts unless a layout is given. Empty without a `head`. */
  at(head: string | undefined, layout?: Layout): Promise<State> {
    const changesFrom = async (base: string | undefined, roots: string[]): Promise<TreeChange[]> =>
      head ? treeChanges(this.repository, base, head, roots) : [];
    return this.#state(head, layout, changesFrom, head !== undefined);
  }

  /** The state that the next commit would have. Pass the staged changes, if known, to save a git call. */
  staged(sinceHead?: TreeChange[]): Promise<State> {
    const { head } = this.status;
    const changesFrom = async (base: string | undefined, roots: string[]): Promise<TreeChange[]> =>
      sinceHead && head && base === head ? sinceHead : stagedChanges(this.repository, base, roots);
    return this.#state(head, undefined, changesFrom, true);
  }

  /** Reads the new versions in these changes. */
  async entriesOf(layout: Layout, changes: readonly TreeChange[]): Promise<Entries> {
    return new Map(await this.versionsOf(layout, changes));
  }

  /** Like `entriesOf`, but as a list, in which a path may occur several times. */
  async versionsOf(layout: Layout, changes: readonly TreeChange[]): Promise<[string, Entry | null][]> {
    const wanted = changes.filter(({ path, after }) => isRegular(after) && layout.slotOf(path));
    const [contents, parser] = await Promise.all([
      readNewVersions(this.repository, wanted),
      wanted.length > 0 ? loadParser() : undefined,
    ]);
    const entries = new Map(contents.map(([change, bytes]) => [change, parser?.parseFile(layout, change.path, bytes)]));
    return changes.map((change) => [change.path, entries.get(change) ?? null]);
  }

  close(): void {
    this.index.close();
  }

  async #state(
    head: string | undefined,
    given: Layout | undefined,
    changesFrom: (base: string | undefined, roots: string[]) => Promise<TreeChange[]>,
    mayUseIndex: boolean,
  ): Promise<State> {
    const summary = this.index.summary;
    const near = summary && mayUseIndex ? await changesFrom(summary.commit, this.layout.roots) : undefined;
    const layout = given ?? (await this.#layoutAfter(near ?? (await changesFrom(undefined, [CONFIG_FILE]))));
    // The index is of use only if it gives paths the same ids as this state does.
    const indexed = near && summary && layout.key === this.layout.key && layout.key === new Layout(summary.config).key;
    const changes = indexed ? near : await changesFrom(undefined, layout.roots);
    const records = new Overlay(indexed ? this.index : NO_RECORDS, await this.entriesOf(layout, changes));
    return { field: new Field(records), records, layout, head };
  }

  /** The layout of the state that these changes lead to from the indexed commit. */
  async #layoutAfter(changes: readonly TreeChange[]): Promise<Layout> {
    const change = changes.find(({ path }) => path === CONFIG_FILE);
    const { head, dirty } = this.status;
    const name = change
      ? change.after?.id
      : head && dirty.includes(CONFIG_FILE) && `${head}:${this.repository.toGit(CONFIG_FILE)}`;
    const [bytes] = name ? await readObjects(this.repository, [name]) : [];
    return bytes ? new Layout((await import("./config.ts")).parseConfig(bytes, this.repository.prefix)) : this.layout;
  }

  async #reindex(): Promise<void> {
    const index = this.index;
    const { head } = this.status;
    const old = index.summary;
    // The diff can fail, if the indexed commit was rewritten and garbage-collected.
    const reusable = head && old?.commit && new Layout(old.config).key === this.layout.key;
    let changes = reusable
      ? await treeChanges(this.repository, old.commit, head, this.layout.roots).catch(() => undefined)
      : undefined;
    if (!changes) {
      index.clear();
      changes = head ? await treeChanges(this.repository, undefined, head, this.layout.roots) : [];
    }
    const summary = { commit: head, configText: this.configText, config: this.config };
    // Index in batches, so that memory does not grow with the field.
    for (let at = 0; at === 0 || at < changes.length; at += INDEX_BATCH) {
      const overlay = new Overlay(index, await this.entriesOf(this.layout, changes.slice(at, at + INDEX_BATCH)));
      index.write(overlay.changed, { ...summary, size: overlay.size });
    }
  }
}
