import { aroundQuote } from "@fieldwork/core";
import { lowerWords } from "@fieldwork/text";
import type { Edit, Side } from "./finding.ts";

/** Puts `text` in the place of a side's lines, and leaves out of the edit those that stay. No text removes them. */
export function editOf({ file, line, text: old }: Side, text: string): Edit {
  if (text === "") return { file, line, from: old, to: null };
  const [from, to] = [old.split("\n"), text.split(/\r?\n/)];
  const isShared = (at: number): boolean => Math.min(from.length, to.length) > 1 && from.at(at) === to.at(at);
  let skipped = 0;
  for (; isShared(0); skipped++) for (const lines of [from, to]) lines.shift();
  while (isShared(-1)) for (const lines of [from, to]) lines.pop();
  return { file, line: line + skipped, from: from.join("\n"), to: to.join("\n") };
}

export function likeness(a: string, b: string): number {
  const [ones, others] = [new Set(lowerWords(a)), new Set(lowerWords(b))];
  return [...ones].filter((word) => others.has(word)).length / Math.max(ones.size + others.size, 1);
}

/** A text without the words at its start that `before` ends with, and those at its end that `after` starts with. */
function withoutRepeats(text: string, before: string, after: string): string {
  const starts = [...before.matchAll(/\S+/g)].map(({ index }) => before.slice(index).trimEnd());
  const ends = [...after.matchAll(/\S+/g)].map(({ 0: word, index }) => after.slice(0, index + word.length).trimStart());
  const rest = text.slice(starts.find((start) => text.startsWith(`${start} `))?.length).trimStart();
  return rest.slice(0, rest.length - (ends.findLast((end) => rest.endsWith(end))?.length ?? 0)).trimEnd();
}

/**
 * A passage may share its lines with other sentences, or run over several. The text replaces the passage and nothing beside it, though it
 * may repeat what stands there. One that begins or ends in mid-sentence, as a wrapped line does, replaces only that part.
 */
export function ownLine(side: Side, typed: string): Edit {
  const { quote, text } = side;
  const [before, after] = aroundQuote(side);
  const [typedWords, own] = [new Set(lowerWords(typed)), new Set(lowerWords(quote))];
  const beside = [...new Set(lowerWords(`${before} ${after}`))].filter((word) => !own.has(word));
  const isRow = [text, typed].every((each) => /^\s*\|.*\|\s*$/.test(each));
  const isWhole = isRow || beside.filter((word) => typedWords.has(word)).length > beside.length / 2;
  const words = withoutRepeats(typed.trim(), before, after);
  // Most of the neighbouring words are there, but not as they were: the whole line has been typed again.
  if (isWhole && (typed.trim() === words || isRow || beside.some((word) => lowerWords(words).includes(word))))
    return editOf(side, typed);
  const lines = quote.split("\n");
  const opening = (line: string): string | undefined => /[^\s>]+/.exec(line)?.[0];
  const isMidSentence = /^\p{Ll}/u.test(words) && /^\p{Lu}/u.test(quote);
  const fit = (line: string, at: number): number =>
    Number(opening(line) === opening(words)) + (isMidSentence && at > 0 ? likeness(line, words) : 0);
  const fits = lines.map(fit);
  const first = fits.indexOf(Math.max(...fits));
  const isEnded = /[.!?:;|]\W*$/.test(words) || !/[.!?:;|]\W*$/.test(quote);
  const isOneLine = !isEnded && likeness(lines[first] ?? "", words) > likeness(lines.slice(first).join(" "), words);
  const indent = first > 0 ? /^[\s>]*/.exec(lines[first] ?? "")?.[0] : "";
  lines.splice(first, isOneLine ? 1 : Infinity, indent + (first > 0 ? words.replace(/^[\s>]*/, "") : words));
  const whole = before + lines.join("\n") + (words === "" ? after.trimStart() : after);
  return editOf(side, words === "" && !/[\p{L}\p{N}]/u.test(whole) ? "" : whole);
}
