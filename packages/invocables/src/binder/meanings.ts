import { dot } from "../field/models.ts";
import type { Note } from "../notes/note.ts";

interface Near {
  note: Note;
  similarity: number;
}

/** Each note's nearest by embedding. An update compares only the notes that are new, or that lost a neighbour. */
export class Meanings {
  readonly #limit: number;
  #nearest = new Map<Note, Near[]>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  update(vectors: ReadonlyMap<Note, Float32Array | undefined>): ReadonlyMap<Note, Near[]> {
    const all = [...vectors.keys()];
    const added = all.filter((note) => !this.#nearest.has(note));
    this.#nearest = new Map(
      all.map((note) => {
        const known = this.#nearest.get(note);
        const kept = known?.every((near) => vectors.has(near.note)) ? known : undefined;
        const found = (kept ? added : all)
          .filter((other) => other !== note)
          .map((other) => ({ note: other, similarity: dot(vectors.get(note), vectors.get(other)) }));
        const ranked = [...(kept ?? []), ...found].sort(
          (a, b) => b.similarity - a.similarity || (a.note.id < b.note.id ? -1 : 1),
        );
        return [note, ranked.slice(0, this.#limit)];
      }),
    );
    return this.#nearest;
  }
}
