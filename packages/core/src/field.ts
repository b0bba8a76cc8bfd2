import { BUILTINS } from "./builtins.ts";
import { type Body, type Chunk, compareText, detailOf, isSymmetric, type Placement, placementKey } from "./chunk.ts";
import { memo } from "./memo.ts";
import { type FileRecord, KEY, type Records, tailOf, tailsOf, type WrittenPlacement } from "./record.ts";
import { type ChunkFile, candidatesFor, holdsChunk, resolve } from "./resolve.ts";

/** One copy of a placement, with the place where it is written. */
export interface Placed {
  placement: Placement;
  written: WrittenPlacement;
  file: FileRecord;
}

const PREFETCH_BATCH = 1000;

/** A field's cached look-ups, by chunk or by file. */
class LookupCache {
  readonly copies = new Map<string, ChunkFile[]>();
  readonly placed = new Map<FileRecord, Placed[]>();
  readonly from = new Map<string, Placed[]>();
  readonly of = new Map<string, Placement[]>();
  readonly on = new Map<string, Placement[]>();
}

/**
 * One state of the workspace, with references resolved. It caches its look-ups, so the records under it must not change
 * while it is in use: after a write, make a new `Field` or call `successor`.
 */
export class Field {
  #cache = new LookupCache();
  readonly #resolved = new Map<string, string[]>();

  constructor(readonly records: Records) {}

  /**
   * Returns the field after a write, which `advance` applies to these same records. The new field inherits every cached
   * look-up that the `touched` files do not affect, so a query after a write costs no more than one before it.
   */
  successor(after: Field, touched: Iterable<string>, advance: () => void): Field {
    const known = this.#cache;
    const versions = [this, after].flatMap((field) =>
      [...touched].flatMap((path) => field.records.get(path) ?? []).map((file) => ({ file, by: field.placedBy(file) })),
    );
    for (const { file, by } of versions) {
      known.placed.delete(file);
      if (file.chunk)
        for (const answers of [known.copies, known.from, known.of, known.on]) answers.delete(file.chunk.id);
      for (const { placement } of by) {
        known.from.delete(placement.chunk_id);
        known.of.delete(placement.chunk_id);
        known.on.delete(placement.scope_id);
      }
    }
    advance();
    const next = new Field(this.records);
    [next.#cache, this.#cache] = [known, next.#cache];
    return next;
  }

  /** Every file that holds this id. More than one is an error, unless they share a content key. */
  copies(id: string): ChunkFile[] {
    return memo(this.#cache.copies, id, () =>
      compact(candidatesFor(this.records, id).filter(({ chunk }) => chunk.id === id)),
    );
  }

  file(id: string): ChunkFile | undefined {
    const found = this.copies(id)[0] ?? BUILTINS.get(id)?.record;
    return holdsChunk(found) ? found : undefined;
  }

  /** The ids of all the chunks that have this name or id. */
  named(name: string): string[] {
    const files = candidatesFor(this.records, name).filter(({ chunk }) => chunk.name === name || chunk.id === name);
    const builtin = [name, `core/${name}`].filter((id) => BUILTINS.has(id));
    return [...new Set([...files.map(({ chunk }) => chunk.id), ...builtin])];
  }

  /** Whether the chunk exists, and its file could be read. */
  isWhole(id: string): boolean {
    const chunk = this.file(id)?.chunk;
    return chunk !== undefined && chunk.origin !== "broken";
  }

  isBuiltin(id: string): boolean {
    return this.file(id)?.chunk.origin === "builtin";
  }

  isFolder(id: string): boolean {
    const location = this.file(id)?.chunk.location;
    return location !== undefined && this.records.count(KEY.inside(location)) > 0;
  }

  body(id: string): Body {
    const file = this.file(id);
    if (!file) return {};
    return file.chunk.origin === "builtin" ? (BUILTINS.get(id)?.body ?? {}) : this.records.body(file.path);
  }

  resolve(reference: string, via: WrittenPlacement["via"] = "reference", from = ""): string[] {
    // Only wikilinks and paths depend on where they are written.
    const place = via === "wikilink" || reference.includes(".") ? from.slice(0, from.lastIndexOf("/") + 1) : "";
    return memo(this.#resolved, `${via}\0${place}\0${reference}`, () => resolve(this.records, reference, via, from));
  }

  /** The placements written in one file whose two ends resolve. */
  placedBy(file: FileRecord): Placed[] {
    return memo(this.#cache.placed, file, () => compact(this.#resolveAll(file)));
  }

  /** Every copy of every placement of this chunk. */
  placedFrom(id: string): Placed[] {
    return memo(this.#cache.from, id, () => {
      const all = this.#filesPlacing(id).flatMap((file) => this.placedBy(file));
      return compact(all.filter(({ placement }) => placement.chunk_id === id));
    });
  }

  /** Every copy of every placement on this scope. */
  placedOnto(id: string): Placed[] {
    const file = this.file(id);
    if (!file) return [];
    // If two files hold one id, a reference to either file means that chunk.
    const keys = [...new Set([file, ...this.copies(id)])].flatMap(ontoKeys);
    const files = new Set(keys.flatMap((key) => this.records.find(key)));
    return [...files].flatMap((each) => this.placedBy(each).filter(({ placement }) => placement.scope_id === id));
  }

  placementsOf(id: string): Placement[] {
    return memo(this.#cache.of, id, () => {
      // Avoids `placedFrom`: a listing calls this for every chunk, and cached copies would be a third of its memory.
      const copies: Placed[] = [];
      for (const file of this.#filesPlacing(id))
        for (const placed of this.#cache.placed.get(file) ?? this.#resolveAll(file))
          if (placed.placement.chunk_id === id) copies.push(placed);
      return distinct(copies, "scope_id");
    });
  }

  placementsOn(id: string): Placement[] {
    return memo(this.#cache.on, id, () => distinct(this.placedOnto(id), "chunk_id"));
  }

  /** The scopes that this chunk is a member of. */
  typesOf(id: string): string[] {
    return membersAt(this.placementsOf(id), "scope_id");
  }

  /** The chunk, and every scope that it reaches through `instance` placements. */
  lineage(id: string): Set<string> {
    const reached = new Set([id]);
    for (const next of reached)
      for (const { type, scope_id } of this.placementsOf(next)) if (type === "instance") reached.add(scope_id);
    return reached;
  }

  instancesOf(id: string): string[] {
    return membersAt(this.placementsOn(id), "chunk_id");
  }

  /** The chunk as it is written. `presentChunks` adds what is derived and drops what is unreadable. */
  chunk(id: string): Chunk | undefined {
    const record = this.file(id)?.chunk;
    if (!record || record.origin === "broken") return undefined;
    return { id, name: record.name, spec: record.spec ?? {}, body: this.body(id), placements: this.placementsOf(id) };
  }

  /**
   * Batch-loads what `placementsOf` or `placementsOn` is about to read for these chunks. `around` does `of` for them,
   * and then for the scopes that they are placed on.
   */
  prefetch(ids: readonly string[], direction: "of" | "on" | "around"): void {
    const known = this.#cache[direction === "on" ? "on" : "of"];
    const wanted = ids.filter((id) => !known.has(id));
    // Load in batches: short lists are freed at once, while long ones wait for a full garbage collection.
    for (let at = 0; at < wanted.length - 1; at += PREFETCH_BATCH)
      this.#load(wanted.slice(at, at + PREFETCH_BATCH), direction);
  }

  #load(wanted: readonly string[], direction: "of" | "on" | "around"): void {
    const { records } = this;
    records.prefetch(wanted.filter((id) => !this.#cache.copies.has(id)).map((id) => KEY.named(tailOf(id))));
    const files = wanted.map((id) => this.file(id)).filter(holdsChunk);
    const keys = files.flatMap(direction === "on" ? ontoKeys : (file) => tailsOf(file).map(KEY.placing));
    records.prefetch(keys);
    if (direction === "on") return;
    const written = [...files, ...keys.flatMap((key) => records.find(key))].flatMap(({ placements }) => placements);
    records.prefetch([...new Set(written.map(({ scope }) => scope))].map((scope) => KEY.named(tailOf(scope))));
    if (direction === "of") return;
    this.prefetch([...new Set(wanted.flatMap((id) => this.placementsOf(id).map(({ scope_id }) => scope_id)))], "of");
  }

  #filesPlacing(id: string): FileRecord[] {
    const file = this.file(id);
    if (!file) return [];
    const copies = this.copies(id);
    const files = new Set<FileRecord>(file.chunk.contentKey === undefined ? [file] : copies);
    const tails = copies.length > 1 ? copies.flatMap(tailsOf) : tailsOf(file);
    for (const tail of tails) for (const other of this.records.find(KEY.placing(tail))) files.add(other);
    return [...files];
  }

  #resolveAll(file: FileRecord): Placed[] {
    const placed: Placed[] = [];
    for (const written of file.placements) {
      const chunks =
        written.chunk === undefined ? [file.chunk?.id] : this.resolve(written.chunk, "reference", file.path);
      const scopes = this.resolve(written.scope, written.via, file.path);
      const [chunk_id] = chunks;
      const [scope_id] = scopes;
      if (chunk_id === undefined || scope_id === undefined || chunks.length > 1 || scopes.length > 1) continue;
      if (chunk_id === scope_id) continue;
      placed.push({ placement: { chunk_id, scope_id, ...detailOf(written) }, written, file });
    }
    return placed;
  }
}

/** Trims spare capacity: V8 gives a pushed-to array room for 17 or more items, and a field keeps several per chunk. */
const compact = <T>(list: T[]): T[] => list.slice();

/** The index keys of the files that may place something on this chunk. */
export function ontoKeys(file: ChunkFile): string[] {
  return [KEY.inside(file.chunk.location), ...tailsOf(file).map(KEY.onto)];
}

/** The ids of the chunks that these files hold or place. */
export function subjectsIn(field: Field, files: readonly FileRecord[]): string[] {
  const placed = files.flatMap(({ placements }) => placements[0]?.chunk ?? []);
  field.records.prefetch(placed.map((reference) => KEY.named(tailOf(reference))));
  const ids = new Set<string>();
  for (const file of files) {
    if (file.chunk) ids.add(file.chunk.id);
    else for (const { placement } of field.placedBy(file)) ids.add(placement.chunk_id);
  }
  return [...ids];
}

function membersAt(placements: Placement[], end: "chunk_id" | "scope_id"): string[] {
  return [...new Set(placements.filter(({ type }) => type === "instance").map((placement) => placement[end]))];
}

/** Merges copies of a placement: the copy with the most details wins, and the first path breaks a tie. */
export function distinct(copies: Placed[], orderBy: "chunk_id" | "scope_id"): Placement[] {
  if (copies.length < 2) return copies.map(({ placement }) => placement);
  // Fast path: with no symmetric placement and no repeated end, there can be no copies.
  const sorted = copies.map(({ placement }) => placement).sort((a, b) => compareText(a[orderBy], b[orderBy]));
  if (!sorted.some((each, at) => isSymmetric(each) || each[orderBy] === sorted[at - 1]?.[orderBy])) return sorted;
  const best = new Map<string, Placed>();
  for (const copy of copies) {
    const key = placementKey(copy.placement);
    const rival = best.get(key);
    const lead = rival ? Object.keys(copy.placement).length - Object.keys(rival.placement).length : 1;
    if (lead > 0 || (lead === 0 && rival && copy.file.path < rival.file.path)) best.set(key, copy);
  }
  return [...best.values()]
    .map(({ placement }) => placement)
    .sort((a, b) => compareText(a[orderBy], b[orderBy]) || compareText(placementKey(a), placementKey(b)));
}
