import { BUILTINS } from "./builtins.ts";
import { type Body, type Chunk, compareText, detailOf, type Placement, placementKey } from "./chunk.ts";
import { memo } from "./memo.ts";
import { type FileRecord, KEY, type Records, tailOf, tailsOf, type WrittenPlacement } from "./record.ts";
import { type ChunkFile, candidatesFor, holdsChunk, resolve } from "./resolve.ts";

/** One copy of a placement, with the place where it is written. */
export interface Placed {
  placement: Placement;
  written: WrittenPlacement;
  file: FileRecord;
}

/**
 * One state of the workspace, with references resolved. It remembers its answers, so the records under it must
 * not change while it is in use: make a new `Field` after a write.
 */
export class Field {
  readonly records: Records;
  readonly #copies = new Map<string, ChunkFile[]>();
  readonly #files = new Map<string, ChunkFile | undefined>();
  readonly #resolved = new Map<string, string[]>();
  readonly #placed = new Map<FileRecord, Placed[]>();
  readonly #from = new Map<string, Placed[]>();
  readonly #of = new Map<string, Placement[]>();
  readonly #on = new Map<string, Placement[]>();

  constructor(records: Records) {
    this.records = records;
  }

  /** Every file that holds this id. More than one is an error, unless they share a content key. */
  copies(id: string): ChunkFile[] {
    return memo(this.#copies, id, () => candidatesFor(this.records, id).filter(({ chunk }) => chunk.id === id));
  }

  file(id: string): ChunkFile | undefined {
    return memo(this.#files, id, () => {
      const found = this.copies(id)[0] ?? BUILTINS.get(id)?.record;
      return holdsChunk(found) ? found : undefined;
    });
  }

  /** The chunks that have this name or id, however many they are. */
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
    return memo(this.#placed, file, () => {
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
    });
  }

  /** Every copy of every placement of this chunk. */
  placedFrom(id: string): Placed[] {
    return memo(this.#from, id, () => {
      const file = this.file(id);
      if (!file) return [];
      const own = file.chunk.contentKey === undefined ? [file] : this.copies(id);
      return this.#gather([own, ...tailsOf(file).map((tail) => this.records.find(KEY.placing(tail)))], "chunk_id", id);
    });
  }

  /** Every copy of every placement on this scope. */
  placedOnto(id: string): Placed[] {
    const file = this.file(id);
    if (!file) return [];
    // Where two files hold one id, a reference to either of them means it.
    const keys = [...new Set([file, ...this.copies(id)])].flatMap(ontoKeys);
    return this.#gather(
      keys.map((key) => this.records.find(key)),
      "scope_id",
      id,
    );
  }

  placementsOf(id: string): Placement[] {
    return memo(this.#of, id, () => distinct(this.placedFrom(id), "scope_id"));
  }

  placementsOn(id: string): Placement[] {
    return memo(this.#on, id, () => distinct(this.placedOnto(id), "chunk_id"));
  }

  /** The scopes that this chunk is a member of. */
  typesOf(id: string): string[] {
    return membersAt(this.placementsOf(id), "scope_id");
  }

  /** The chunk, and every scope that it reaches through `instance` placements. */
  lineage(id: string): Set<string> {
    const reached = new Set([id]);
    for (const next of reached) for (const type of this.typesOf(next)) reached.add(type);
    return reached;
  }

  instancesOf(id: string): string[] {
    return membersAt(this.placementsOn(id), "chunk_id");
  }

  /** The chunk as it is written. `present` in `scope.ts` adds what is derived and drops what is unreadable. */
  chunk(id: string): Chunk | undefined {
    const record = this.file(id)?.chunk;
    if (!record || record.origin === "broken") return undefined;
    return { id, name: record.name, spec: record.spec ?? {}, body: this.body(id), placements: this.placementsOf(id) };
  }

  /** Loads in one go what `placementsOf` or `placementsOn` is about to read for these chunks. */
  prefetch(ids: readonly string[], direction: "of" | "on"): void {
    const known = direction === "of" ? this.#of : this.#on;
    const wanted = ids.filter((id) => !known.has(id));
    if (wanted.length < 2) return;
    this.records.prefetch(wanted.filter((id) => !this.#files.has(id)).map((id) => KEY.named(tailOf(id))));
    const files = wanted.map((id) => this.file(id)).filter(holdsChunk);
    this.records.prefetch(files.flatMap(direction === "on" ? ontoKeys : (file) => tailsOf(file).map(KEY.placing)));
  }

  #gather(groups: (readonly FileRecord[])[], end: "chunk_id" | "scope_id", id: string): Placed[] {
    const found: Placed[] = [];
    for (const file of new Set(groups.flat())) {
      for (const placed of this.placedBy(file)) if (placed.placement[end] === id) found.push(placed);
    }
    return found;
  }
}

/** The keys of the files that may place something on this chunk. */
export function ontoKeys(file: ChunkFile): string[] {
  return [KEY.inside(file.chunk.location), ...tailsOf(file).map(KEY.onto)];
}

function membersAt(placements: Placement[], end: "chunk_id" | "scope_id"): string[] {
  return [...new Set(placements.filter(({ type }) => type === "instance").map((placement) => placement[end]))];
}

/** One placement for each set of copies: the copy that says most, and of those the first by path. */
export function distinct(copies: Placed[], orderBy: "chunk_id" | "scope_id"): Placement[] {
  if (copies.length < 2) return copies.map(({ placement }) => placement);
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
