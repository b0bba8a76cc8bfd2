import type { Chunk } from "@fieldwork/client";
import { head, termOf, wordsOf } from "@fieldwork/text";
import type { Reading } from "../field/reading.ts";
import type { Note } from "../notes/note.ts";

/**
 * A cue is something in a note that a reader can check: a word, a heading written `## impact`, or a line of front
 * matter written `severity:` or `kind: incident`. Its file's name and folder are never one.
 */
export type Cues = ReadonlyMap<string, string>;

/** Only a note's opening is read for cues, since the rest shows its subject and not its role. */
const OPENING_CHARS = 600;
const MOST_HEADINGS = 12;
const UNTELLING = new Set(["text", "title", "aliases", "alias"]);

/** The form in which a cue is compared, so that "restarts" meets "restart". */
export function keyOf(cue: string): string {
  const lower = cue.trim().toLowerCase().normalize();
  return /^## |:/.test(lower) ? lower : (termOf(lower) ?? lower);
}

/** Each cue's key, with the way in which this note writes it. */
function cuesOf(note: Note, { body }: Chunk): Cues {
  const headings = [...new Set(note.passages.flatMap((passage) => passage.headings))].slice(0, MOST_HEADINGS);
  const keys = Object.entries(body).filter(([key]) => !UNTELLING.has(key));
  const values = keys.flatMap(([key, value]) =>
    [value].flat().flatMap((each) => (typeof each === "string" && each.length <= 40 ? `${key}: ${each}` : [])),
  );
  // Link text is left out: it names the linked note, so it would predict the links from the links.
  const linked = new Set(
    wordsOf(note.text.match(/\[\[[^\]]{1,200}\]\]|\[[^\]]{1,200}\](?=\()/g)?.join(" ") ?? "").map(({ lower }) => lower),
  );
  const opening = head([note.title, ...note.passages.slice(0, 20).map(({ text }) => text)].join(" "), OPENING_CHARS);
  const titled = new Set(wordsOf(note.title).map(({ lower }) => lower));
  const words = wordsOf(opening).flatMap(({ term, lower }) =>
    term && (titled.has(lower) || !linked.has(lower)) ? lower : [],
  );
  const cues = [
    ...values.slice(0, 20),
    ...words,
    ...headings.map((heading) => `## ${heading}`),
    ...keys.slice(0, 20).map(([key]) => `${key}:`),
  ];
  const written = cues.map((cue) => head(cue, 100).toLowerCase());
  return new Map(written.map((cue) => [keyOf(cue), cue]));
}

/** The notes that still hold, each with its cues. */
export function cuesIn({ notes, chunks }: Reading): { note: Note; cues: Cues }[] {
  const byId = new Map(chunks().map((chunk) => [chunk.id, chunk]));
  return notes.flatMap((note) => {
    const chunk = byId.get(note.id);
    return chunk && !note.retired ? { note, cues: cuesOf(note, chunk) } : [];
  });
}

/** A note is of a kind when it has at least `least` of its cues. */
export interface Signature {
  cues: string[];
  least: number;
}

export function shown({ cues, least }: Signature, own: Cues): string[] | undefined {
  const found = cues.filter((cue) => own.has(keyOf(cue)));
  return found.length >= least ? found : undefined;
}
