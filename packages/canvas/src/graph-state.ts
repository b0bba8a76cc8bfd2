import { randomUUID } from "node:crypto";
import { DRIFT, type EntryChanges, type Field, idsOf, KEY, type Records, Transition, Walk } from "@fieldwork/core";
import { findRenames } from "@fieldwork/workspace/diff/renames";
import { allDots, type ChunkNode, dotsOf, type IsProposed } from "./graph-nodes.ts";

export interface GraphUpdate {
  /** Send it back to get only what has changed since. */
  version: string;
  /** True when `dots` are all there are, and false when they are the new and changed ones. */
  whole: boolean;
  dots: ChunkNode[];
  removed: string[];
  /** The files that cannot be read, and so are missing. */
  unreadable: string[];
}

/** Past this many files, a whole picture is cheaper than working out what they change. */
const MOST_FILES = 2000;
const STEPS_KEPT = 500;

/** One state of the field that a page shows. It keeps its recent steps, so that a page can get only what changed. */
export class GraphState {
  readonly #walk: Walk;
  #epoch = randomUUID();
  /** For each step of this epoch, the chunks that it touched. */
  #steps: string[][] = [];
  /** The state that this one was forked from, as it was then. */
  #parent: { epoch: string; steps: string[][] } | undefined;
  /** The whole picture, made ahead for the first page that asks. */
  #ready: ChunkNode[] | undefined;
  /** The renames that it has seen, which git cannot tell of a file that was never committed. */
  readonly #moves = new Map<string, string>();

  constructor(
    start: Records,
    first: EntryChanges,
    readonly isProposed: IsProposed = () => false,
  ) {
    this.#walk = new Walk(start);
    this.#walk.advance(first);
  }

  /** Says that it equals `parent` now, so that a page which has that picture needs only the difference. */
  partsFrom(parent: GraphState): this {
    this.#parent = { epoch: parent.#epoch, steps: [...parent.#steps] };
    return this;
  }

  get field(): Field {
    return this.#walk.field;
  }

  advance(changes: EntryChanges): void {
    if (changes.size === 0) return;
    this.#ready = undefined;
    if (changes.size > MOST_FILES || this.#steps.length >= STEPS_KEPT)
      [this.#epoch, this.#steps, this.#parent] = [randomUUID(), [], undefined];
    else {
      const { difference, before, paths } = new Transition(this.field, changes);
      // An edit of its scope's text opens or closes a tension that is written elsewhere.
      const disputed = difference.chunks.changed.flatMap(({ after }) =>
        before
          .placementsOn(after.id)
          .flatMap(({ kind, chunk_id }) => (kind === "tension" || kind === DRIFT ? chunk_id : [])),
      );
      const held = paths.flatMap((path) => before.records.get(path)?.chunk?.id ?? []);
      this.#steps.push([...idsOf(difference), ...disputed, ...held]);
      for (const move of findRenames(difference.chunks.removed, difference.chunks.added))
        this.#moves.set(move.before.id, move.after.id).delete(move.after.id);
    }
    this.#walk.advance(changes);
  }

  /** The last id that a chunk was seen to take. */
  movedTo(id: string): string {
    const next = this.#moves.get(id);
    return next === undefined || this.field.file(id) ? id : this.movedTo(next);
  }

  prepare(): void {
    this.#ready = allDots(this.field, this.isProposed);
  }

  picture(since?: string): GraphUpdate {
    const { field } = this;
    const [epoch, step] = since?.split(":") ?? [];
    const common = {
      version: `${this.#epoch}:${this.#steps.length}`,
      unreadable: field.records.find(KEY.broken).flatMap(({ path, chunk }) => (chunk?.origin === "broken" ? path : [])),
    };
    const parent = this.#parent?.epoch === epoch ? this.#parent : undefined;
    if (epoch !== this.#epoch && !parent) {
      const dots = this.#ready ?? allDots(field, this.isProposed);
      this.#ready = undefined;
      return { ...common, whole: true, dots, removed: [] };
    }
    const missed = parent ? [...parent.steps.slice(Number(step)), ...this.#steps] : this.#steps.slice(Number(step));
    const ids = [...new Set(missed.flat())];
    const dots = dotsOf(field, ids, this.isProposed);
    const present = new Set(dots.map(({ id }) => id));
    return { ...common, whole: false, dots, removed: ids.filter((id) => !present.has(id)) };
  }
}
