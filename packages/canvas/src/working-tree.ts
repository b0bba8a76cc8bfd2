import { CONFIG_FILE, type Field, Overlay } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { type Entries, type State, Store } from "@fieldwork/store/store";
import { WorkingEdits } from "@fieldwork/store/watch/edits";
import type { RunFeed } from "./feed.ts";
import { GraphState } from "./graph-state.ts";

/** The working tree with a run's proposals on top. Where both have changed a file, the run's version shows. */
interface Proposed {
  feed: RunFeed;
  scene: GraphState;
  /** How many of the feed's changes it has taken. */
  taken: number;
  paths: Set<string>;
}

const SCENES_KEPT = 4;

/** The working tree, followed for as long as its configuration stays the same. */
export class WorkingTree {
  readonly scene: GraphState;
  readonly #changed: Entries = new Map();
  readonly #proposed = new Map<string, Proposed>();
  #isFirstScan = true;
  #state: State | undefined;

  private constructor(
    readonly store: Store,
    private readonly start: State,
    private readonly edits: WorkingEdits,
  ) {
    this.scene = new GraphState(start.records, new Map());
  }

  static async open(repository: Repository): Promise<WorkingTree> {
    const store = await Store.open(repository);
    try {
      const { head } = store.status;
      const [start, edits] = await Promise.all([
        store.at(head, store.layout),
        WorkingEdits.from(repository, store.layout, head ?? (await repository.emptyTree())),
      ]);
      const working = new WorkingTree(store, start, edits);
      await working.scan();
      return working;
    } catch (error) {
      store.close();
      throw error;
    }
  }

  get field(): Field {
    return this.scene.field;
  }

  get state(): State {
    this.#state ??= { ...this.start, field: this.field, records: new Overlay(this.start.records, this.#changed) };
    return this.#state;
  }

  /** After `reconfigured`, paths may mean other chunks, and a new `WorkingTree` must take over. */
  async scan(): Promise<"same" | "changed" | "reconfigured"> {
    const { changes } = await this.edits.scan();
    if (!this.#isFirstScan && changes.some(({ path }) => path === CONFIG_FILE)) return "reconfigured";
    this.#isFirstScan = false;
    if (changes.length === 0) return "same";
    const entries = await this.store.entriesOf(this.store.layout, changes);
    for (const [path, entry] of entries) this.#changed.set(path, entry);
    this.scene.advance(entries);
    this.#state = undefined;
    for (const [run, { scene, paths }] of this.#proposed) {
      if (changes.some(({ path }) => paths.has(path))) this.#proposed.delete(run);
      else scene.advance(entries);
    }
    return "changed";
  }

  sceneWith(run: string, feed: RunFeed): GraphState {
    const known = this.#proposed.get(run);
    const proposed = keepRecent(this.#proposed, run, known?.feed === feed ? known : this.#fork(feed));
    const fresh = new Map(feed.changes.slice(proposed.taken).flatMap((each) => [...each]));
    proposed.taken = feed.changes.length;
    for (const path of fresh.keys()) proposed.paths.add(path);
    proposed.scene.advance(fresh);
    return proposed.scene;
  }

  #fork(feed: RunFeed): Proposed {
    const paths = new Set<string>();
    const isProposed = (path: string): boolean => paths.has(path) && !this.field.records.get(path);
    const scene = new GraphState(this.start.records, this.#changed, isProposed).partsFrom(this.scene);
    return { feed, scene, paths, taken: 0 };
  }
}

/** Sets a key of a cache, which forgets the one that was set longest ago. */
export function keepRecent<T>(cache: Map<string, T>, key: string, value: T): T {
  cache.delete(key);
  cache.set(key, value);
  const [oldest = key] = cache.keys();
  if (cache.size > SCENES_KEPT) cache.delete(oldest);
  return value;
}
