import { dot } from "@fieldwork/client";
import { head, type TermVector, termsOf } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import type { Note } from "../notes/note.ts";
import { bodyOf, titleOf } from "../notes/note-index.ts";

/** What the binder compares of a note, whatever else the field holds. */
interface Content {
  note: Note;
  /** The embedding of each stretch, the opening first. Empty when no model could read the note. */
  stretches: Float32Array[];
  /** What it is about: two parts its opening, and one part all of it. */
  gist: Float32Array | undefined;
  /** The terms of its title and of its text, each between spaces. */
  title: string;
  body: string;
}

/** With its words, weighed by how rare they are in the field. */
export interface Profile extends Content {
  words: TermVector;
  /** The words of its title and its first lines. */
  opening: TermVector;
  /** How much it says that another note uses this one's title, from 0 to 1. */
  titleRarity: number;
}

const STRETCH_CHARS = 300;

/** A note in runs of a few sentences. An embedding of a whole long note would blur what each part is about. */
export const stretchesOf = memoised((note: Note): string[] => {
  const stretches: string[] = [];
  for (const { text } of note.passages) {
    const last = stretches.at(-1);
    if (last === undefined || last.length + text.length >= STRETCH_CHARS) stretches.push(text);
    else stretches[stretches.length - 1] = `${last} ${text}`;
  }
  return stretches.with(0, [titleOf(note), stretches[0]].filter(Boolean).join(". "));
});

const OPENING_TERMS = 25;

export const openingOf = (note: Note): string[] => [
  ...termsOf(`${titleOf(note)} `.repeat(2)),
  ...termsOf(head(bodyOf(note), 20 * OPENING_TERMS)).slice(0, OPENING_TERMS),
];

function unitSum(vectors: Float32Array[]): Float32Array | undefined {
  if (!vectors[0]) return undefined;
  const sum = new Float32Array(vectors[0].length);
  for (const vector of vectors) for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] ?? 0) + (vector[at] ?? 0);
  const length = Math.sqrt(dot(sum, sum));
  for (let at = 0; at < sum.length; at++) sum[at] = (sum[at] ?? 0) / length;
  return sum;
}

export const centreOf = memoised(unitSum);

const READ_CHARS = 20_000;
const spaced = (text: string): string => ["", ...termsOf(text), ""].join(" ");

export function contentOf(note: Note, stretches: Float32Array[]): Content {
  const [[opening], centre] = [stretches, unitSum(stretches)];
  const gist = opening && centre && stretches.length > 1 ? unitSum([opening, opening, centre]) : opening;
  return { note, stretches, gist, title: spaced(titleOf(note)), body: spaced(head(bodyOf(note), READ_CHARS)) };
}

/** How often one note uses the whole title of another. */
export function mentions({ body }: Content, { title }: Content): number {
  return title.length > 1 && body.includes(title) ? body.split(title).length - 1 : 0;
}
