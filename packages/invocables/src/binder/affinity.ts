import { dot, type Models } from "../field/models.ts";
import type { Note } from "../notes/note.ts";
import { cosine, TermIndex } from "../text/term-index.ts";
import { head, isLatin, termsOf } from "../text/words.ts";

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

const NEIGHBOURS = 12;
/** Up to this many notes, comparing every two embeddings takes about a second. Past it, words find the candidates. */
const DENSE_NOTES = 1500;
const EMBEDDED_CHARS = 900;
const TITLE_WEIGHT = 3;

const bodyOf = (note: Note): string => note.passages.map(({ text }) => text).join(" ");
/** A one-line statement's file name is a serial number or repeats the line. A longer note's is its title. */
const titleOf = (note: Note): string => (note.passages.length > 1 ? note.label : note.title);

export function weightedTermsOf(note: Note): string[] {
  return termsOf(`${titleOf(note)} `.repeat(TITLE_WEIGHT) + bodyOf(note));
}

function nearestByMeaning(vectors: Float32Array[], from: number): number[] {
  return vectors
    .map((vector, index) => ({ index, similarity: index === from ? -1 : dot(vectors[from], vector) }))
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, Math.min(NEIGHBOURS, vectors.length - 1))
    .map(({ index }) => index);
}

/** Scores each note against its nearest neighbours, by words, by meaning and by whether one names the other. */
export async function affinitiesOf(notes: Note[], models: Models): Promise<{ pairs: Affinity[]; index: TermIndex }> {
  const index = new TermIndex(notes.map(weightedTermsOf));
  const texts = notes.map((note) => head([titleOf(note), bodyOf(note)].filter(Boolean).join(". "), EMBEDDED_CHARS));
  const vectors = await models.embed(texts);
  const entries = notes.map((note, i) => ({
    note,
    words: index.vectors[i] ?? new Map<string, number>(),
    title: index.vector(termsOf(titleOf(note))),
    vector: isLatin(texts[i] ?? "") ? vectors?.[i] : undefined,
  }));

  const pairs = new Map<number, Affinity>();
  entries.forEach((entry, i) => {
    const near = index.nearest(entry.words, NEIGHBOURS, (j) => j !== i).map((neighbour) => neighbour.index);
    if (vectors && notes.length <= DENSE_NOTES) near.push(...nearestByMeaning(vectors, i));
    for (const j of near) {
      const [a, b] = [entries[Math.min(i, j)], entries[Math.max(i, j)]];
      const key = Math.min(i, j) * notes.length + Math.max(i, j);
      if (!a || !b || pairs.has(key)) continue;
      const wording = cosine(a.words, b.words);
      const meaning = a.vector && b.vector ? dot(a.vector, b.vector) : undefined;
      const naming = Math.max(cosine(a.title, b.words), cosine(b.title, a.words));
      const evidence = wording + (meaning === undefined ? wording : 0.7 * meaning) + 0.5 * naming;
      const shared = [...a.words.keys()].filter((term) => b.words.has(term)).length;
      pairs.set(key, { a: a.note, b: b.note, wording, meaning, shared, score: 1 - Math.exp(-1.5 * evidence) });
    }
  });
  return { index, pairs: [...pairs.values()] };
}
