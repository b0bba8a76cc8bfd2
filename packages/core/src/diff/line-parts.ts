import { sideOf, type WordChange, wordChanges } from "./words.ts";

/** A stretch of a line as it is shown. A `note` is our own words, in the place of something that is not shown. */
export interface LinePart {
  text: string;
  is?: "changed" | "note";
}

/** A line may be a whole paragraph. Of an unchanged stretch, about this many characters are shown at each end. */
const MARGIN = 120;
/** A line that changes by more than this is minified or generated. */
export const LINE_LIMIT = 10_000;
/** Marks help only where this share of the shorter side stays. */
const ALIKE = 0.3;
const MAX_WORD_EDITS = 300;

/** Emoji and some scripts need joiners and variation selectors, which hide nothing after such a character. */
const UNSEEN =
  /(?!\t|(?<=[^\p{ASCII}\p{DI}]\ufe0f?)[\u200c\u200d]|(?<=[^\p{ASCII}\p{DI}])\ufe0f)[\p{Cc}\p{DI}\p{Zl}\p{Zp}\p{NChar}]/gu;

/** Spells out the characters that show as nothing, or that reorder their neighbours. */
export const visible = (text: string): string =>
  text.replace(UNSEEN, (each) => `<U+${each.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`);

/** The parts of each line that was removed and of each that took its place, with the words that differ marked. */
export function markedLines(
  removed: readonly string[],
  added: readonly string[],
): { removed: LinePart[][]; added: LinePart[][] } {
  // Lines that were rewrapped or inserted have no partners, so they are compared as one text.
  const pairs =
    removed.length === added.length
      ? removed.map((line, at) => compared([line], added.slice(at, at + 1)))
      : [compared(removed, added)];
  return { removed: pairs.flatMap(([lines]) => lines), added: pairs.flatMap(([, lines]) => lines) };
}

function compared(removed: readonly string[], added: readonly string[]): [LinePart[][], LinePart[][]] {
  const [before, after] = [removed.join("\n"), added.join("\n")];
  const changes = before && after ? wordChanges(before, after, { maxEdits: MAX_WORD_EDITS }) : [];
  const kept = changes.reduce((sum, { op, text }) => sum + (op === "keep" ? text.trim().length : 0), 0);
  if (kept === 0 || kept < ALIKE * Math.min(before.length, after.length))
    return [removed.map((text) => shown([{ text }])), added.map((text) => shown([{ text }]))];
  return [linesOf(sideOf(changes, "remove")), linesOf(sideOf(changes, "add"))];
}

function linesOf(side: readonly WordChange[]): LinePart[][] {
  const lines: LinePart[][] = [[]];
  for (const { op, text } of side)
    for (const [at, piece] of text.split("\n").entries()) {
      if (at > 0) lines.push([]);
      if (piece) lines.at(-1)?.push(op === "keep" ? { text: piece } : { text: piece, is: "changed" });
    }
  return lines.map((parts) => shown(parts.flatMap((part) => (part.is ? part : shortened(part.text)))));
}

export const unchangedLine = (text: string): LinePart[] => shown(shortened(text));

const counted = (count: number): string => count.toLocaleString("en");

function shortened(text: string): LinePart[] {
  if (text.length < 4 * MARGIN) return [{ text }];
  const head = text.slice(0, MARGIN).replace(/\S{1,20}$/u, "");
  const tail = text.slice(-MARGIN).replace(/^\S{1,20}/u, "");
  const note = `[… ${counted(text.length - head.length - tail.length)} unchanged characters …]`;
  return [{ text: head }, { text: note, is: "note" }, { text: tail }];
}

const CUT = "more characters are not shown]";

/** Whether a line's end, which may hold changes, was too long to show. */
export const isCut = (parts: readonly LinePart[]): boolean =>
  parts.some(({ is, text }) => is === "note" && text.endsWith(CUT));

function shown(parts: readonly LinePart[]): LinePart[] {
  let room = LINE_LIMIT;
  const fitting = parts.flatMap((part) => {
    const text = part.text.slice(0, Math.max(room, 0));
    room -= part.text.length;
    return text ? { ...part, text: visible(text.toWellFormed()) } : [];
  });
  return room < 0 ? [...fitting, { text: `[… ${counted(-room)} ${CUT}`, is: "note" }] : fitting;
}
