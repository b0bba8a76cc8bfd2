import type { Chunk, Client } from "@fieldwork/client";
import { stemOf, stemsOf } from "@fieldwork/text";
import { piecesOf } from "../breaker/cuts.ts";

/** What a model is shown of a note: all of it, or some passages with `GAP` for the rest. */
export interface Excerpt {
  chunk: Chunk;
  text: string;
  whole: boolean;
}

export const GAP = "[…]";

const SEARCHES = { words: 24, hits: 20 };
const PIECE_CHARS = 1500;
/** How much of a long note is read at all. */
const NOTE_CHARS = 300_000;
const BM25 = { saturation: 1.2, length: 0.5 };
/** A note's name says what all of its passages are about, though few of them repeat it. */
const NAME_WEIGHT = 1.5;
/** Each further passage of one note counts for less, so that a long note does not crowd out the others. */
const DECAY = 0.85;

/** The notes that hold words of these texts. A search needs every word to match, so each is searched alone. */
export async function notesWithWords(client: Pick<Client, "search">, texts: readonly string[]): Promise<Chunk[]> {
  const all = texts.flatMap((text) => text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{N}_.-]{1,60}/gu) ?? []);
  const words = [...new Set(all)].filter(stemOf).slice(0, SEARCHES.words);
  const found = await Promise.all(words.map((word) => client.search(word, SEARCHES.hits)));
  return [...new Map(found.flat().map((chunk) => [chunk.id, chunk])).values()];
}

interface Piece {
  chunk: Chunk;
  text: string;
  stems: string[];
  score: number;
}

function piecesIn(chunk: Chunk): Piece[] {
  const text = chunk.body.text ?? "";
  const read = piecesOf(text.slice(0, NOTE_CHARS), PIECE_CHARS);
  return read.map((text) => ({ chunk, text, stems: stemsOf(text), score: 0 }));
}

/** Adds each passage's BM25 score for a query, as a share of the best, so that a long query counts like a short one. */
function addScores(notes: readonly Piece[][], query: string): void {
  const pieces = notes.flat();
  const usual = pieces.reduce((sum, { stems }) => sum + stems.length, 1) / pieces.length;
  const stems = new Set(stemsOf(query));
  const counts = pieces.map((piece) => {
    const own = new Map<string, number>();
    for (const stem of piece.stems) if (stems.has(stem)) own.set(stem, (own.get(stem) ?? 0) + 1);
    return own;
  });
  const rarities = new Map(
    [...stems].map((stem) => [stem, Math.log(1 + pieces.length / (1 + counts.filter((own) => own.has(stem)).length))]),
  );
  const scores = pieces.map(({ chunk: { name = "", body }, stems: { length } }, at) => {
    const damping = BM25.saturation * (1 - BM25.length + (BM25.length * length) / usual);
    const named = new Set(stemsOf(typeof body.title === "string" ? body.title : name.replace(/[-_]/g, " ")));
    let score = 0;
    for (const [stem, count] of counts[at] ?? []) score += ((rarities.get(stem) ?? 0) * count) / (count + damping);
    for (const stem of named) score += (NAME_WEIGHT * (rarities.get(stem) ?? 0)) / (1 + named.size);
    return score;
  });
  const best = scores.reduce((a, b) => Math.max(a, b), Number.MIN_VALUE);
  for (const [at, piece] of pieces.entries()) piece.score += (scores[at] ?? 0) / best;
}

/** The passages of these notes that bear most on the queries, up to `room` characters. The best note comes first. */
export function excerptsOf(chunks: readonly Chunk[], queries: readonly string[], room: number): Excerpt[] {
  const notes = new Map(chunks.map((chunk) => [chunk, piecesIn(chunk)]));
  for (const query of queries) addScores([...notes.values()], query);
  const ranked = [...notes.values()]
    .flatMap((own) =>
      own.toSorted((a, b) => b.score - a.score).map((piece, rank) => ({ piece, worth: piece.score * DECAY ** rank })),
    )
    .sort((a, b) => b.worth - a.worth);
  const chosen = new Set<Piece>();
  let left = room;
  for (const { piece } of ranked) {
    left -= piece.text.length;
    if (left < 0) break;
    chosen.add(piece);
  }
  return [...new Set([...chosen].map(({ chunk }) => chunk))].map((chunk) => {
    const own = notes.get(chunk) ?? [];
    const gapAt = (at: number): string => (at === 0 || chosen.has(own[at - 1] as Piece) ? `\n${GAP}\n` : "");
    const text = own.map((piece, at) => (chosen.has(piece) ? piece.text : gapAt(at))).join("");
    return { chunk, text, whole: text === chunk.body.text };
  });
}
