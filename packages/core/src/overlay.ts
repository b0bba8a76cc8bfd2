import type { Body } from "./chunk.ts";
import { memo } from "./memo.ts";
import {
  type Entry,
  type EntryChanges,
  type FileRecord,
  folderPlacement,
  KEY,
  keysOf,
  lastSegment,
  parentOf,
  type Records,
  tailOf,
} from "./record.ts";

const ID_PREFIX = KEY.id("");
const BULK = 16;

/**
 * Changed files on top of other records. Every state but the indexed commit is an overlay, so the cost of a working
 * tree, a revision, a run or a trial write depends on what it changes, not on the size of the field.
 */
export class Overlay implements Records {
  /** Everything that differs from the base, including folders that appeared or vanished. */
  readonly changed = new Map<string, Entry | null>();
  /** A log of every entry applied, from which derived indexes catch up. */
  readonly arrivals: Entry[] = [];
  size: number;
  readonly #byKey = new Map<string, Set<FileRecord>>();
  /** For each key, how many of the files that the base lists under it are replaced here. */
  readonly #shadowed = new Map<string, number>();

  constructor(
    readonly base: Records,
    changes?: EntryChanges,
  ) {
    this.size = base.size;
    if (changes) this.apply(changes);
  }

  apply(changes: EntryChanges): void {
    if (changes.size > BULK) this.#prefetchFor(changes);
    const folders = new Set<string>();
    for (const [path, entry] of changes) {
      for (const chunk of [this.get(path)?.chunk, entry?.record.chunk]) {
        if (chunk) folders.add(chunk.location);
        if (chunk?.parent !== undefined) folders.add(chunk.parent);
      }
      this.#set(path, entry);
    }
    for (const location of folders) this.#settleFolder(location);
  }

  get(path: string): FileRecord | undefined {
    const entry = this.changed.get(path);
    return entry === undefined ? this.base.get(path) : entry?.record;
  }

  body(path: string): Body {
    const entry = this.changed.get(path);
    return entry === undefined ? this.base.body(path) : (entry?.body ?? {});
  }

  find(key: string): readonly FileRecord[] {
    const below = this.base.find(key);
    const kept = this.#shadowed.has(key) ? below.filter(({ path }) => !this.changed.has(path)) : below;
    const own = this.#byKey.get(key);
    return own?.size ? [...kept, ...own] : kept;
  }

  count(key: string): number {
    return this.base.count(key) - (this.#shadowed.get(key) ?? 0) + (this.#byKey.get(key)?.size ?? 0);
  }

  select(groups: readonly (readonly string[])[], without: readonly string[] = []): readonly FileRecord[] {
    const below = this.base.select(groups, without);
    if (this.changed.size === 0) return below;
    const setsOf = (keys: readonly string[]): Set<FileRecord>[] => keys.flatMap((key) => this.#byKey.get(key) ?? []);
    const sizeOf = (sets: Set<FileRecord>[]): number => sets.reduce((sum, { size }) => sum + size, 0);
    const [fewest = [], ...others] = groups.map(setsOf).sort((a, b) => sizeOf(a) - sizeOf(b));
    const excluded = new Set(without);
    const own = [...new Set(fewest.flatMap((set) => [...set]))].filter(
      (file) =>
        others.every((sets) => sets.some((set) => set.has(file))) &&
        (excluded.size === 0 || !keysOf(file).some((key) => excluded.has(key))),
    );
    return [...below.filter(({ path }) => !this.changed.has(path)), ...own];
  }

  keys(prefix: string): readonly string[] {
    return [
      ...new Set([...this.base.keys(prefix), ...[...this.#byKey.keys()].filter((key) => key.startsWith(prefix))]),
    ];
  }

  all(): readonly FileRecord[] {
    const own = [...this.changed.values()].flatMap((entry) => (entry ? [entry.record] : []));
    return [...this.base.all().filter(({ path }) => !this.changed.has(path)), ...own];
  }

  prefetch(keys: readonly string[], bodies?: readonly string[]): void {
    this.base.prefetch(keys, bodies);
  }

  /** Batch-loads what `#set` and `#settleFolder` are about to read. */
  #prefetchFor(changes: EntryChanges): void {
    const chunks = [...changes.values()].flatMap((entry) => entry?.record.chunk ?? []);
    this.base.prefetch(
      chunks.flatMap(({ id, location }) => [KEY.id(id), KEY.inside(location)]),
      [...changes.keys(), ...chunks.map(({ location }) => `${location}/`)],
    );
  }

  #set(path: string, entry: Entry | null): void {
    const old = this.get(path);
    const oldKeys = old ? keysOf(old) : [];
    const newKeys = entry ? keysOf(entry.record) : [];
    const ids = [...new Set([...oldKeys, ...newKeys].filter((key) => key.startsWith(ID_PREFIX)))];
    const countIds = (): number => ids.filter((key) => this.count(key) > 0).length;
    this.size -= countIds();
    for (const key of oldKeys) {
      if (!this.changed.has(path)) this.#shadowed.set(key, (this.#shadowed.get(key) ?? 0) + 1);
      else if (old) this.#byKey.get(key)?.delete(old);
    }
    this.changed.set(path, entry);
    if (entry) this.arrivals.push(entry);
    if (entry) for (const key of newKeys) memo(this.#byKey, key, () => new Set()).add(entry.record);
    this.size += countIds();
  }

  /** Adds or removes a folder's record. It exists only while the folder has members and no file of its own. */
  #settleFolder(location: string): void {
    const path = `${location}/`;
    const speaksForIt = ({ chunk }: FileRecord): boolean => chunk?.location === location && chunk.origin !== "folder";
    const needed = this.count(KEY.inside(location)) > 0 && !this.find(KEY.named(tailOf(location))).some(speaksForIt);
    if (needed === (this.get(path) !== undefined)) return;
    const parent = parentOf(location);
    const chunk = { id: location, location, parent, name: lastSegment(location), origin: "folder" } as const;
    this.#set(path, needed ? { record: { path, chunk, placements: folderPlacement(parent) }, body: {} } : null);
    if (parent !== undefined) this.#settleFolder(parent);
  }
}
