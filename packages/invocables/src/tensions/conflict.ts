import { extract } from "@fieldwork/text";
import type { PairFinding } from "../field/findings.ts";
import type { Note, NotePassage } from "../notes/note.ts";
import type { CodeLine } from "./clusters/excerpts.ts";

export interface Side {
  note: Note;
  passage: NotePassage;
  /** The words that a model quoted, and how they would read if the other side is right. */
  words?: string;
  mended?: string;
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

export function findingOf({ sides: [a, b], why, score }: Conflict): PairFinding {
  const said = `${why}: ${extract(a.passage.text)} but ${extract(b.passage.text)}.`;
  return { a: a.note, b: b.note, why: said, quotes: [a.passage.quote, b.passage.quote], score };
}
