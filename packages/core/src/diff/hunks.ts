import { diffArrays } from "diff";
import { oneLine } from "../one-line.ts";
import { type LinePart, markedLines, unchangedLine, visible } from "./line-parts.ts";

export interface HunkLine {
  op: "keep" | "add" | "remove";
  /** Its number in the old text and in the new one, from 1. An added or removed line has only one. */
  before?: number;
  after?: number;
  parts: LinePart[];
}

export interface Hunk {
  /** The nearest Markdown heading above its first change. */
  heading?: string;
  lines: HunkLine[];
}

export interface TextDiff {
  /** How many lines. They include those that are not shown. */
  added: number;
  removed: number;
  hunks: Hunk[];
  /** How many changed lines there was no room for. They follow the last lines that are shown. */
  unshown: number;
}

const CONTEXT = 3;
const MAX_LINES = 3000;
/** Past this many lines that moved, a stretch counts as replaced whole, since comparing takes quadratic time. */
const MAX_EDITS = 1500;

/** The lines `from` up to `to` of one side, counted from 0. */
interface Range {
  from: number;
  to: number;
}
interface Replacement {
  old: Range;
  now: Range;
}

/** Each line keeps its line feed, so that a last line without one differs. */
const linesOf = (text: string): string[] => (text === "" ? [] : text.split(/(?<=\n)/));
const bare = (line: string): string => line.replace(/\n$/, "");
const sizeOf = ({ from, to }: Range): number => to - from;

/** The changed lines of a text, among their neighbours. */
export function diffText(before: string, after: string, { isMarkdown = false } = {}): TextDiff {
  const [old, now] = [linesOf(before), linesOf(after)];
  const replacements = replacementsIn(old, now);
  const hunks: Hunk[] = [];
  let room = MAX_LINES;
  let written = 0;
  for (const [at, replacement] of replacements.entries()) {
    if (room <= 0) break;
    const { from, to } = replacement.now;
    const start = Math.max(from - CONTEXT, written);
    if (at === 0 || start > written)
      hunks.push({ heading: isMarkdown ? headingAbove(now, from) : undefined, lines: [] });
    const changed = changedLines(old, now, replacement, room);
    const isWhole = changed.length === sizeOf(replacement.old) + sizeOf(replacement.now);
    written = isWhole ? Math.min(to + CONTEXT, replacements[at + 1]?.now.from ?? now.length) : to;
    const lines = [
      ...context(now, { from: start, to: from }, replacement.old.from - from),
      ...changed,
      ...context(now, { from: to, to: written }, replacement.old.to - to),
    ];
    hunks.at(-1)?.lines.push(...lines);
    room -= lines.length;
  }
  const total = (side: keyof Replacement): number => replacements.reduce((sum, each) => sum + sizeOf(each[side]), 0);
  const [added, removed] = [total("now"), total("old")];
  const shown = hunks.flatMap(({ lines }) => lines).filter(({ op }) => op !== "keep").length;
  return { added, removed, hunks, unshown: added + removed - shown };
}

function replacementsIn(old: readonly string[], now: readonly string[]): Replacement[] {
  const replacements: Replacement[] = [];
  let [a, b] = [0, 0];
  const ends: [number, number] = [old.length, now.length];
  for (const [nextA, nextB] of [...commonLines(old, now), ends]) {
    if (nextA > a || nextB > b) replacements.push({ old: { from: a, to: nextA }, now: { from: b, to: nextB } });
    [a, b] = [nextA + 1, nextB + 1];
  }
  return replacements;
}

/** The places on both sides of each line that stays. */
function commonLines(old: readonly string[], now: readonly string[]): [number, number][] {
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  // As in git, lines that only one side has are set aside first, which makes most large edits quick.
  const shared = (lines: readonly string[], others: ReadonlySet<string>): number[] =>
    lines.flatMap((line, at) => (at >= head && at < lines.length - tail && others.has(line) ? at : []));
  const [left, right] = [shared(old, new Set(now)), shared(now, new Set(old))];
  const [leftLines, rightLines] = [left.map((at) => old[at]), right.map((at) => now[at])];
  const pairs = Array.from({ length: head }, (_, at): [number, number] => [at, at]);
  let [a, b] = [0, 0];
  for (const { added, removed, count } of diffArrays(leftLines, rightLines, { maxEditLength: MAX_EDITS }) ?? []) {
    if (!added && !removed) for (let n = 0; n < count; n++) pairs.push([left[a + n] ?? 0, right[b + n] ?? 0]);
    if (!added) a += count;
    if (!removed) b += count;
  }
  for (let n = tail; n > 0; n--) pairs.push([old.length - n, now.length - n]);
  return pairs;
}

function context(now: readonly string[], { from, to }: Range, shift: number): HunkLine[] {
  return now.slice(from, to).map((line, at) => {
    const after = from + at + 1;
    return { op: "keep", before: after + shift, after, parts: unchangedLine(bare(line)) };
  });
}

function changedLines(old: readonly string[], now: readonly string[], place: Replacement, room: number): HunkLine[] {
  // A long removal must not crowd out what took its place.
  const gained = now.slice(place.now.from, place.now.to).slice(0, Math.max(room - sizeOf(place.old), room / 2, 1));
  const lost = old.slice(place.old.from, place.old.to).slice(0, Math.max(room - gained.length, 1));
  const { removed, added } = markedLines(lost.map(bare), gained.map(bare));
  const ended = (parts: LinePart[], line = ""): LinePart[] =>
    line.endsWith("\n") ? parts : [...parts, { text: " (no newline at end of file)", is: "note" }];
  return [
    ...removed.map(
      (parts, at): HunkLine => ({ op: "remove", before: place.old.from + at + 1, parts: ended(parts, lost[at]) }),
    ),
    ...added.map(
      (parts, at): HunkLine => ({ op: "add", after: place.now.from + at + 1, parts: ended(parts, gained[at]) }),
    ),
  ];
}

function headingAbove(lines: readonly string[], at: number): string | undefined {
  const heading = lines.findLast((line, index) => index < at && /^#{1,6} /.test(line));
  return heading && visible(oneLine(heading, 80));
}

/** Git's header, such as `@@ -12,7 +12,8 @@ ## Backups`. */
export function headerOf({ heading, lines }: Hunk): string {
  const range = (side: "before" | "after"): string => {
    const numbers = lines.flatMap((line) => line[side] ?? []);
    return `${numbers[0] ?? 0},${numbers.length}`;
  };
  return `@@ -${range("before")} +${range("after")} @@${heading ? ` ${heading}` : ""}`;
}

export const SIGNS = { keep: " ", add: "+", remove: "-" };
