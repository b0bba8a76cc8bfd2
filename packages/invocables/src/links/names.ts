import { type Word, wordsOf } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import { type Note, topicOf } from "../notes/note.ts";
import { soleHeadingOf } from "./prose.ts";

/** Names are compared word for word but for a plural. Stems would take "we work" for "working". */
export const keyOf = ({ lower }: Word): string =>
  /^\d+$/.test(lower) ? String(Number(lower)) : lower.replace(/ies$/, "y").replace(/(?<=\w\w[^s])s$/, "");

const nameOf = (words: string): string =>
  wordsOf(words.replace(/\([^()]*\)|^(?:the|our) /gi, ""))
    .map(keyOf)
    .join(" ");

/** Its title, or the heading that stands for one, or its file's name. */
export const headlineOf = memoised(
  (note: Note): string => note.title || soleHeadingOf(note.text)?.replace(/[`*]/g, "") || note.label,
);

export const isTitleOf = (note: Note, name: string): boolean => namesOf(note)[0] === name;

/** What other notes may call a note: its title and its file's name, and for a decision record its number. */
function namesOf(note: Note): string[] {
  const file = note.id.slice(note.id.lastIndexOf("/") + 1);
  const serial = /^(?:([a-z]{3})-)?(\d{3,4})-(?!\d)/i.exec(file);
  const titles = [headlineOf(note), /^(?:index|readme)$/i.test(file) ? "" : file.replace(/[-_]/g, " ")];
  return [
    ...titles.map((title) => topicOf({ ...note, title })),
    ...(serial ? [`${serial[1] ?? "adr"} ${serial[2]}`] : []),
  ].map(nameOf);
}

const ownNames = memoised((note: Note): ReadonlySet<string> => new Set(namesOf(note).filter(Boolean)));

type NextWords = Map<string, NextWords>;

export interface Names {
  /** The note that each name stands for. A name that two notes have stands for neither. */
  owners: ReadonlyMap<string, Note>;
  /** The names word by word, so that a text is searched for all of them at once. */
  words: NextWords;
}

export function namesIn(notes: Note[]): Names {
  const [owners, shared] = [new Map<string, Note>(), new Set<string>()];
  for (const note of notes) {
    for (const name of ownNames(note)) {
      if (owners.has(name)) shared.add(name);
      owners.set(name, note);
    }
  }
  for (const name of shared) owners.delete(name);
  const words: NextWords = new Map();
  for (const name of owners.keys()) {
    let level = words;
    for (const word of name.split(" ")) {
      const next: NextWords = level.get(word) ?? new Map();
      level.set(word, next);
      level = next;
    }
  }
  return { owners, words };
}

/** The words of a note's links, as names. */
export const labelsIn = memoised(
  ({ text }: Note): ReadonlySet<string> =>
    new Set(Array.from(text.matchAll(/\[([^[\]]{1,100})\]/g), ([, label = ""]) => nameOf(label))),
);

const ownWords = memoised((note: Note): string => {
  const headings = new Set([headlineOf(note), ...note.passages.flatMap((passage) => passage.headings)]);
  return ` ${[...[...headings].map(nameOf), ...labelsIn(note)].join(" \n ")} `;
});

/** Whether a note has a name in a heading or a link. It then explains the thing itself, or has chosen where to send its reader. */
export const speaksFor = (note: Note, name: string): boolean => ownWords(note).includes(` ${name} `);
