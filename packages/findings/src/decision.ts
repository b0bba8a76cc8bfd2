import { FieldworkError, placeOf, withoutWhitespace } from "@fieldwork/core";
import { lowerWords } from "@fieldwork/text";
import type { Decision, Edit, OpenFinding, Side } from "./finding.ts";

/** A verb as the command line gives it. */
export interface Verb {
  /** The side that is right, as `file` or `file:line`, from the top of the repository. */
  keep?: string;
  text?: string;
  fix?: boolean;
  both?: boolean;
}

export const holdsLine = ({ line, text }: Side, wanted: number): boolean =>
  wanted >= line && wanted < line + text.split("\n").length;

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

function likeness(a: string, b: string): number {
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
  const { column, quote, text } = side;
  const [before, after] = [text.slice(0, column - 1), text.slice(column - 1 + quote.length)];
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

function sideNamed({ sides }: OpenFinding, name: string): Side {
  const [, file, line] = /^(.*?)(?::(\d+))?$/s.exec(name) ?? [];
  const [side, ...more] = sides.filter((each) => each.file === file && (!line || holdsLine(each, Number(line))));
  if (side && more.length === 0) return side;
  throw new FieldworkError("USAGE", side ? `Both sides are in ${file}.` : `${name} is no side of this finding.`, {
    hint: `Use --keep with ${sides.map(placeOf).join(" or ")}.`,
  });
}

/** Where no side was named, a line is for the side that it disagrees with, and failing that for the one that it is like. */
function sideFor({ sides, isFirstStale }: OpenFinding, text: string): Side {
  const [first, second] = sides;
  if (!second || isFirstStale) return first;
  const agreesWith = (side: Side, other: Side): boolean => {
    const stale = new Set(lowerWords(other.rewrite?.from ?? ""));
    const words = lowerWords(other.rewrite?.to ?? "").filter((word) => !stale.has(word));
    const typed = new Set(lowerWords(text));
    return (
      withoutWhitespace(text).includes(withoutWhitespace(side.quote)) ||
      (words.length > 0 && words.every((word) => typed.has(word)))
    );
  };
  const [withFirst, withSecond] = [agreesWith(first, second), agreesWith(second, first)];
  if (withFirst !== withSecond) return withFirst ? second : first;
  return likeness(second.quote, text) > likeness(first.quote, text) ? second : first;
}

export function decisionOf(finding: OpenFinding, { keep, text, fix, both }: Verb): Decision {
  const { kind, sides } = finding;
  if (both) return { stands: true };
  if (kind === "question") {
    if (text !== undefined) return { answer: text };
    throw new FieldworkError("USAGE", "This is a question.", {
      hint: "Answer it with --text, or close it with --both.",
    });
  }
  if (kind === "stale" && keep === finding.file) return { stands: true };
  // What speaks against a stale line is its evidence.
  const isEvidence = kind === "stale" && finding.evidence.some(({ file }) => file === keep);
  const kept = keep === undefined || isEvidence ? undefined : sideNamed(finding, keep);
  if (fix && kind === "conflict" && !finding.isFirstStale)
    throw new FieldworkError("USAGE", "Nothing shows which side is right.", {
      hint: `Use --keep with ${sides.map(placeOf).join(" or ")}.`,
    });
  const side = kept ? sides.find((each) => each !== kept) : sideFor(finding, text ?? "");
  if (!side) return { stands: true };
  if (side.isCode)
    throw new FieldworkError("USAGE", `The other side is code, at ${placeOf(side)}.`, {
      hint: "Change it in your editor. The finding closes when it does.",
    });
  if (text !== undefined) return { edit: kind === "stale" ? editOf(side, text) : ownLine(side, text) };
  if (side.rewrite) return { edit: side.rewrite };
  throw new FieldworkError("USAGE", `It is not plain how ${placeOf(side)} should read. It says:\n${side.text}`, {
    hint: "Add --text with the line as it should read.",
  });
}
