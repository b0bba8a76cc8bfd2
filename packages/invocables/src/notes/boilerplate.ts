import type { Note } from "./note.ts";

/** A sentence that this many notes repeat, beside other text, comes from a template. */
const BOILERPLATE_NOTES = 4;

/** Takes the sentences of templates out of a field's notes. It counts only the notes that came or went since the last time. */
export class Boilerplate {
  readonly #repeats = new Map<string, number>();
  /** Each note with what is left of it, which stays one object while that is the same. */
  readonly #trimmed = new Map<Note, Note>();

  trim(notes: Note[]): Note[] {
    const present = new Set(notes);
    const added = new Set(notes.filter((note) => !this.#trimmed.has(note)));
    const gone = [...this.#trimmed.keys()].filter((note) => !present.has(note));
    const crossings = [...gone.map((note) => this.#count(note, -1)), ...[...added].map((note) => this.#count(note, 1))];
    const hasMoved = crossings.includes(true);
    for (const note of gone) this.#trimmed.delete(note);
    for (const note of hasMoved ? notes : added) this.#trimmed.set(note, this.#ownPartOf(note));
    return notes.map((note) => this.#trimmed.get(note) ?? note);
  }

  /** Says whether a sentence has become boilerplate, or has ceased to be. */
  #count({ passages }: Note, change: 1 | -1): boolean {
    let hasCrossed = false;
    for (const text of new Set(passages.map((passage) => passage.text))) {
      const before = this.#repeats.get(text) ?? 0;
      if (before + change === 0) this.#repeats.delete(text);
      else this.#repeats.set(text, before + change);
      hasCrossed ||= Math.max(before, before + change) === BOILERPLATE_NOTES;
    }
    return hasCrossed;
  }

  #ownPartOf(note: Note): Note {
    const passages = note.passages.filter(({ text }) => (this.#repeats.get(text) ?? 0) < BOILERPLATE_NOTES);
    if (passages.length === 0 || passages.length === note.passages.length) return note;
    const last = this.#trimmed.get(note);
    const isSame =
      last?.passages.length === passages.length && last.passages.every((kept, at) => kept === passages[at]);
    return isSame ? last : { ...note, passages };
  }
}
