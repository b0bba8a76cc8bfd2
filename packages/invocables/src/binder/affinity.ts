import { dot, type Models } from "../field/models.ts";
import { memoised, memoisedPair } from "../memo.ts";
import type { Note } from "../notes/note.ts";
import { bodyOf, noteIndex, titleOf } from "../notes/note-index.ts";
import { cosine, type TermIndex, type TermVector } from "../text/term-index.ts";
import { head, isLatin, termsOf } from "../text/words.ts";
import { Meanings } from "./meanings.ts";

export interface Affinity {
  a: Note;
  b: Note;
  /** The cosine of their words. */
  wording: number;
  /** The cosine of their embeddings, when a model could read both. */
  meaning: number | undefined;
  /** How many distinct terms they share. */
  shared: number;
  score: number;
}

interface Profile {
  note: Note;
  words: TermVector;
  title: TermVector;
  vector: Float32Array | undefined;
}

const NEIGHBOURS = 12;
/** Up to this many notes, comparing every two embeddings takes about a second. Past it, words find the candidates. */
const DENSE_NOTES = 1500;
const EMBEDDED_CHARS = 900;

const embeddedOf = memoised((note: Note): string =>
  head([titleOf(note), bodyOf(note)].filter(Boolean).join(". "), EMBEDDED_CHARS),
);

const affinityOf = memoisedPair((a: Profile, b: Profile): Affinity => {
  const wording = cosine(a.words, b.words);
  const meaning = a.vector && b.vector ? dot(a.vector, b.vector) : undefined;
  const naming = Math.max(cosine(a.title, b.words), cosine(b.title, a.words));
  const evidence = wording + (meaning === undefined ? wording : 0.7 * meaning) + 0.5 * naming;
  const shared = [...a.words.keys()].filter((term) => b.words.has(term)).length;
  return { a: a.note, b: b.note, wording, meaning, shared, score: 1 - Math.exp(-1.5 * evidence) };
});

/** Scores each note against its nearest neighbours, by words, by meaning and by whether one names the other. */
export class Affinities {
  readonly index: TermIndex<Note> = noteIndex(NEIGHBOURS);
  readonly #meanings = new Meanings(NEIGHBOURS);
  readonly #profiles = new WeakMap<Note, Profile>();

  async among(notes: Note[], models: Models): Promise<Affinity[]> {
    this.index.update(notes);
    const vectors = await models.embed(notes.map(embeddedOf));
    const profiles = new Map(notes.map((note, at) => [note, this.#profileOf(note, vectors?.[at])]));
    const pairs = new Set<Affinity>();
    const add = (a: Note, b: Note): void => {
      const [x, y] = [profiles.get(a), profiles.get(b)];
      if (x && y) pairs.add(a.id < b.id ? affinityOf(x, y) : affinityOf(y, x));
    };
    this.index.eachPair(add);
    if (vectors && notes.length <= DENSE_NOTES) {
      for (const [note, nearest] of this.#meanings.update(new Map(notes.map((each, at) => [each, vectors[at]]))))
        for (const near of nearest) add(note, near.note);
    }
    return [...pairs];
  }

  #profileOf(note: Note, vector: Float32Array | undefined): Profile {
    const [known, words] = [this.#profiles.get(note), this.index.vectorOf(note)];
    if (known?.words === words) return known;
    const title = this.index.vector(termsOf(titleOf(note)));
    const profile = { note, words, title, vector: isLatin(embeddedOf(note)) ? vector : undefined };
    this.#profiles.set(note, profile);
    return profile;
  }
}
