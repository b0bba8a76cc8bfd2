import { posix } from "node:path";
import type { Placement } from "@fieldwork/client";
import { areConnected } from "../links/addresses.ts";
import { type Mention, mentionsIn } from "../links/mentions.ts";
import { namesIn } from "../links/names.ts";
import { bothWays, type Note } from "../notes/note.ts";

/** For each binding whose notes are not linked yet, the words in one that name the other: those that it quotes, if any. */
export function wordsToLink(notes: Note[], bindings: Placement[]): Mention[] {
  const [names, byId] = [
    namesIn(notes.filter(({ retired }) => !retired)),
    new Map(notes.map((note) => [note.id, note])),
  ];
  return bindings.flatMap(({ chunk_id, scope_id, quotes = [] }) => {
    const [a, b] = [byId.get(chunk_id), byId.get(scope_id)];
    if (!a || !b || areConnected(a, b)) return [];
    const mentions = bothWays(a, b).flatMap(([from, to]) => mentionsIn(from, names).filter((each) => each.to === to));
    return mentions.find(({ sentence }) => quotes.length === 0 || quotes.includes(sentence)) ?? [];
  });
}

/** The way from one file to another, as a link's destination. */
export function destinationOf(from: string, to: string): string {
  const path = posix.relative(posix.dirname(`/${from}`), `/${to}`);
  return path.replace(/[\s()<>#?%:|\\&"]/g, (character) =>
    encodeURIComponent(character).replace("(", "%28").replace(")", "%29"),
  );
}

export const withLink = (text: string, { start, words }: Mention, destination: string): string =>
  `${text.slice(0, start)}[${words}](${destination})${text.slice(start + words.length)}`;

/** Undefined if another line reads the same: a note's text lacks its front matter, so the engine finds the line by its words. */
export function changedLine(before: string, after: string): { line: number; from: string; to: string } | undefined {
  const [old, now] = [before.split(/\r?\n/), after.split(/\r?\n/)];
  const at = old.findIndex((line, number) => line !== now[number]);
  const [from = "", to = ""] = [old[at], now[at]];
  return old.indexOf(from) === old.lastIndexOf(from) ? { line: at + 1, from, to } : undefined;
}
