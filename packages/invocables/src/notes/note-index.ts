import { TermIndex, termsOf } from "@fieldwork/text";
import type { Note } from "./note.ts";

const TITLE_WEIGHT = 3;
const HEADING_WEIGHT = 2;

const headingsOf = ({ passages }: Note): string => [...new Set(passages.flatMap(({ headings }) => headings))].join(" ");

export const bodyOf = (note: Note): string => note.passages.map(({ text }) => text).join(" ");
/** A one-line statement's file name is a serial number or repeats the line. A longer note's is its title. */
export const titleOf = (note: Note): string => (note.passages.length > 1 ? note.label : note.title);

/** An index of whole notes by their words. */
export function noteIndex(neighbours: number): TermIndex<Note> {
  return new TermIndex({
    termsOf: (note) =>
      termsOf(`${titleOf(note)} `.repeat(TITLE_WEIGHT) + `${headingsOf(note)} `.repeat(HEADING_WEIGHT) + bodyOf(note)),
    neighbours,
    leastWeight: 1.5,
    ownerOf: (note) => note,
  });
}
