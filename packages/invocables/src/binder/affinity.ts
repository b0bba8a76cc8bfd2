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

function nearestByMeaning(vectors: Float32Array[], from: number): number[] {
  return vectors
    .map((vector, index) => ({ index, similarity: index === from ? -1 : dot(vectors[from], vector) }))
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, Math.min(NEIGHBOURS, vectors.length - 1))
    .map(({ index }) => index);
}

/** Scores each note against its nearest neighbours, by words, by meaning and by whether one names the other. */
export async function affinitiesOf(notes: Note[], models: Models): Promise<{ pairs: Affinity[]; index: TermIndex }> {
  const titles = notes.map((note) => termsOf(titleOf(note)));
  const index = new TermIndex(
    notes.map((note, i) => termsOf(bodyOf(note)).concat(...Array<string[]>(TITLE_WEIGHT).fill(titles[i] ?? []))),
  );
  const texts = notes.map((note) => head([titleOf(note), bodyOf(note)].filter(Boolean).join(". "), EMBEDDED_CHARS));
  const vectors = await models.embed(texts);
  const entries = notes.map((note, i) => ({
    note,
    words: index.vectors[i] ?? new Map<string, number>(),
    title: index.vector(titles[i] ?? []),
    vector: isLatin(texts[i] ?? "") ? vectors?.[i] : undefined,
    scores: [] as number[],
  }));

  const pairs = new Map<number, Affinity & { ends: typeof entries }>();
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
      const score = (meaning === undefined ? 2 * wording : wording + W.m * meaning) + W.n * naming;
      const shared = [...a.words.keys()].filter((term) => b.words.has(term)).length;
      pairs.set(key, { a: a.note, b: b.note, wording, meaning, shared, score, ends: [a, b] });
      for (const end of [a, b]) end.scores.push(score);
    }
  });

  // In a crowd of look-alikes every pair scores high, so a pair counts by how far it stands out from its crowd.
  for (const entry of entries) entry.scores = entry.scores.sort((a, b) => b - a).slice(0, NEIGHBOURS);
  const crowdOf = (ends: typeof entries): number =>
    ends.flatMap((end) => end.scores).reduce((sum, score) => sum + score, 0) / (2 * NEIGHBOURS);
  return {
    index,
    pairs: Array.from(pairs.values(), ({ ends, ...pair }) => ({
      ...pair,
      score: 1 - Math.exp(-2 * Math.max(0, pair.score - W.c * crowdOf(ends))),
    })),
  };
}
export const W = { m: 0.7, n: 0.5, c: 0.5 };
