import { extract } from "@fieldwork/text";
import type { PairFinding } from "../field/findings.ts";
import type { Note, NotePassage } from "../notes/note.ts";
import type { CodeLine } from "./clusters/excerpts.ts";

/** The score of a conflict that a completion model reports, or that the wording alone shows. */
export const SURE = 0.9;

export interface Side {
  note: Note;
  passage: NotePassage;
  /** The words that a model quoted, and how they would read if the other side is right. */
  words?: string;
  mended?: string;
  /** The model found that the code or other passages bear it out. */
  isBorneOut?: boolean;
  /** The side is this line, which the passage names. */
  code?: CodeLine;
}

/** Two passages that cannot both hold. */
export interface Conflict {
  sides: [Side, Side];
  /** A sentence without its full stop. */
  why: string;
  score: number;
}

/** The sides go in the order of their notes, so that a conflict is one marker whoever finds it. */
export function findingOf({ sides: [x, y], why, score }: Conflict): PairFinding {
  const [a, b] = (x.note === y.note ? x.passage.line <= y.passage.line : x.note.id < y.note.id) ? [x, y] : [y, x];
  const said = `${why}: ${extract(x.passage.text)} but ${extract(y.passage.text)}.`;
  return { a: a.note, b: b.note, why: said, quotes: [a.passage.quote, b.passage.quote], score };
}
