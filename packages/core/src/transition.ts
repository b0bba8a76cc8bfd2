import { isDeepStrictEqual } from "node:util";
import { type Chunk, compareText, isSymmetric, type Placement, placementKey } from "./chunk.ts";
import type { Problem } from "./errors.ts";
import { distinct, Field, ontoKeys } from "./field.ts";
import { borrowIndexes } from "./instance-index.ts";
import { followsMove } from "./moves.ts";
import { Overlay } from "./overlay.ts";
import { type EntryChanges, type FileRecord, KEY, tailsOf } from "./record.ts";
import { holdsChunk } from "./resolve.ts";
import { validate } from "./validate.ts";

export interface Change<T> {
  before: T;
  after: T;
}

export interface Changes<T> {
  added: T[];
  removed: T[];
  changed: Change<T>[];
}

export interface Difference {
  chunks: Changes<Chunk>;
  placements: Changes<Placement>;
}

/** One state becoming another. Everything here costs what the change touches, not what the field holds. */
export class Transition {
  readonly after: Field;
  /** The files that differ, with the folders that came or went. */
  readonly paths: readonly string[];
  /** Those, and the unchanged files whose references may now mean something else. */
  readonly touched: Set<string>;
  #difference: Difference | undefined;

  constructor(
    readonly before: Field,
    changes: EntryChanges,
  ) {
    const overlay = new Overlay(before.records, changes);
    this.after = new Field(overlay);
    this.paths = [...overlay.changed.keys()];
    this.touched = new Set(this.paths);
    for (const path of this.paths) {
      const versions = [before.records.get(path), overlay.get(path)];
      if (identity(versions[0]) === identity(versions[1])) continue;
      for (const file of versions.filter(holdsChunk)) {
        const keys = [...ontoKeys(file), ...tailsOf(file).map(KEY.placing), KEY.id(file.chunk.id)];
        for (const key of keys) for (const other of overlay.find(key)) this.touched.add(other.path);
      }
    }
  }

  /** What changed in meaning. Moving a file with a fixed id, or reformatting it, changes nothing. */
  get difference(): Difference {
    this.#difference ??= { chunks: this.#chunkChanges(), placements: this.#placementChanges() };
    return this.#difference;
  }

  /** The problems that the resulting state has and the first one did not. One that moves with its file is not new. */
  newProblems(): Problem[] {
    const paths = this.#affectedPaths();
    borrowIndexes(this);
    const problemsIn = (field: Field): Problem[] =>
      validate(
        field,
        paths.flatMap((path) => field.records.get(path) ?? []),
      );
    const problems = problemsIn(this.after);
    if (problems.length === 0) return problems;
    const key = ({ code, file, message }: Problem): string => `${code}\0${file}\0${message}`;
    const old = problemsIn(this.before);
    const [known, hasMoved] = [new Set(old.map(key)), followsMove(this, old)];
    return problems.filter((problem) => !known.has(key(problem)) && !hasMoved(problem));
  }

  newErrors(): Problem[] {
    return this.newProblems().filter(({ severity }) => severity === "error");
  }

  #changedIds(): string[] {
    const idsIn = ({ records }: Field): string[] => this.paths.flatMap((path) => records.get(path)?.chunk?.id ?? []);
    return [...new Set([...idsIn(this.before), ...idsIn(this.after)])].sort(compareText);
  }

  #chunkChanges(): Changes<Chunk> {
    const meaning = (field: Field, { id, name, spec, body }: Chunk): unknown[] => [
      field.file(id)?.chunk.explicitName && name,
      spec,
      body,
    ];
    return sortOut(
      this.#changedIds().map((id) => [this.before.chunk(id), this.after.chunk(id)]),
      (before, after) => isDeepStrictEqual(meaning(this.before, before), meaning(this.after, after)),
    );
  }

  #placementChanges(): Changes<Placement> {
    const candidates = new Map<string, Placement>();
    for (const field of [this.before, this.after]) {
      for (const path of this.touched) {
        const file = field.records.get(path);
        if (file) for (const { placement } of field.placedBy(file)) candidates.set(placementKey(placement), placement);
      }
    }
    return sortOut(
      [...candidates]
        .sort(([a], [b]) => compareText(a, b))
        .map(([, placement]) => [findPlacement(this.before, placement), findPlacement(this.after, placement)]),
      isDeepStrictEqual,
    );
  }

  /** Every file whose verdict can differ: the changed ones, and the members of any scope whose contract moved. */
  #affectedPaths(): string[] {
    const { added, removed } = this.difference.placements;
    const ids = new Set<string>();
    const states = [this.before, this.after];
    // Each of a new folder's files asks for all the others, so a scope is visited only once to each depth.
    const visited = new Map<string, number>();
    const addMembers = (scope: string, levels: number): void => {
      if ((visited.get(scope) ?? -1) >= levels) return;
      visited.set(scope, levels);
      ids.add(scope);
      if (levels > 0) for (const field of states) for (const id of field.instancesOf(scope)) addMembers(id, levels - 1);
    };
    const specsOf = (id: string): (Chunk["spec"] | undefined)[] => states.map((field) => field.file(id)?.chunk.spec);
    const addGoverned = (owner: string): void =>
      addMembers(owner, specsOf(owner).some((spec) => spec?.propagate) ? 2 : 1);
    const addIfListed = (type: string, owner: string): void => {
      const names = [type, ...states.map((field) => field.file(type)?.chunk.name)];
      if (specsOf(owner).some((spec) => spec?.accepts?.some((name) => names.includes(name)))) addGoverned(owner);
    };

    for (const id of this.#changedIds()) {
      ids.add(id);
      const [was, is] = specsOf(id);
      if (!isDeepStrictEqual(was, is)) addGoverned(id);
      const [oldFile, newFile] = states.map((field) => field.file(id));
      if (!oldFile || !newFile || identity(oldFile) === identity(newFile)) continue;
      for (const { scope_id } of this.after.placementsOf(id)) addIfListed(id, scope_id);
      addMembers(id, 1);
    }
    for (const { chunk_id, scope_id, type } of [...added, ...removed]) {
      // The scope may have become a folder or ceased to be one, which decides whether its parent's spec binds it.
      const wasFolder = this.before.isFolder(scope_id);
      if (type === "instance" && wasFolder !== this.after.isFolder(scope_id)) addMembers(scope_id, 1);
      addMembers(chunk_id, type === "instance" && specsOf(scope_id).some((spec) => spec?.propagate) ? 1 : 0);
      addIfListed(chunk_id, scope_id);
    }
    return [...new Set([...this.touched, ...[...ids].flatMap((id) => this.after.file(id)?.path ?? [])])];
  }
}

/** All that decides which references mean this file's chunk. */
function identity(file: FileRecord | undefined): string {
  if (!file?.chunk) return "";
  const { id, name, aliases = [], origin, contentKey } = file.chunk;
  return [file.path, id, name, origin, contentKey, ...aliases].join("\0");
}

/** The placement in this state that is the same one as `like`, whatever its details. */
function findPlacement(field: Field, like: Placement): Placement | undefined {
  const key = placementKey(like);
  const ends = isSymmetric(like) ? [like.chunk_id, like.scope_id] : [like.chunk_id];
  const copies = ends.flatMap((id) => field.placedFrom(id)).filter(({ placement }) => placementKey(placement) === key);
  return distinct(copies, "chunk_id")[0];
}

function sortOut<T>(pairs: (T | undefined)[][], same: (before: T, after: T) => boolean): Changes<T> {
  const changes: Changes<T> = { added: [], removed: [], changed: [] };
  for (const [before, after] of pairs) {
    if (before && after) {
      if (!same(before, after)) changes.changed.push({ before, after });
    } else if (before) changes.removed.push(before);
    else if (after) changes.added.push(after);
  }
  return changes;
}

export function isEmpty({ chunks, placements }: Difference): boolean {
  return [chunks, placements].every(
    ({ added, removed, changed }) => added.length + removed.length + changed.length === 0,
  );
}

/** Every item that a set of changes names, in either of its versions. */
export function itemsOf<T>({ added, removed, changed }: Changes<T>): T[] {
  return [...added, ...removed, ...changed.map(({ after }) => after)];
}

/** The chunks that a difference changes, places, or places something on. */
export function idsOf({ chunks, placements }: Difference): string[] {
  const ends = itemsOf(placements).flatMap(({ chunk_id, scope_id }) => [chunk_id, scope_id]);
  return [...new Set([...itemsOf(chunks).map(({ id }) => id), ...ends])];
}
