import { memo } from "@fieldwork/core";
import { isFiller, isWord, type Span, splitWords, type Token, tokensOf } from "../words.ts";
import type { ChangedLine, Swap } from "./step.ts";

/** One replacement of a few words, with every place in which one step made it. */
export interface TermChange {
  at: number;
  old: string;
  next: string;
  places: { edit: ChangedLine; swap: Swap }[];
}

/** A replaced term found in a line, with the context that the line shares with the most similar line that was changed. */
export interface TermMatch extends Span {
  replacement: TermChange;
  edit: ChangedLine;
  /** The old words with all that agrees on either side. */
  phrase: string;
  /** The words of `phrase` around the old ones, without fillers. */
  context: string[];
  /** Both have a mark beside the old words that ties them into code, such as a dot or an equals sign. */
  isTied: boolean;
  /** The phrase is all of a code span or a string, in both. */
  isEnclosed: boolean;
}

const MOST_WORDS = 4;
/** Words on each side that count as context. */
const REACH = 3;
const MOST_COMPARED = 40;
const QUOTE = /["'`“”]/;

/** The replacements among one step's edits. */
export function replacementsIn(edits: readonly ChangedLine[], at: number): TermChange[] {
  const made = new Map<string, TermChange>();
  for (const edit of edits)
    for (const given of edit.swaps) {
      const swap = anchored(edit, given);
      if (!swap) continue;
      const [old, next] = [edit.before.slice(swap[0], swap[1]), edit.after.slice(swap[2], swap[3])];
      memo(made, `${old}\n${next}`, () => ({ at, old, next, places: [] })).places.push({ edit, swap });
    }
  // Words that the step also put in the place of others have only changed places.
  const written = new Set([...made.values()].map(({ next }) => next));
  return [...made.values()].filter(({ old, next }) => {
    const words = splitWords(old);
    return (
      words.length <= MOST_WORDS &&
      !words.every(isFiller) &&
      !written.has(old) &&
      isWord(next) &&
      splitWords(next).length <= MOST_WORDS + 1
    );
  });
}

/** Words that were only added or only taken out count where they are part of a dotted name or a path, with their neighbour. */
function anchored({ before, after }: ChangedLine, swap: Swap): Swap | undefined {
  const [start, end, newStart, newEnd] = swap;
  if (start < end && newStart < newEnd) return swap;
  const words = start < end ? before.slice(start, end) : after.slice(newStart, newEnd);
  if (/\s/.test(words) || !isWord(words)) return undefined;
  if (/^[./]/.test(words) && !/[./]$/.test(words)) {
    const left = /[\w-]+$/.exec(before.slice(0, start))?.[0].length ?? 0;
    return left > 0 ? [start - left, end, newStart - left, newEnd] : undefined;
  }
  const [right, newRight] = [/^(\s*)[\w-]+/.exec(before.slice(end)), /^(\s*)[\w-]+/.exec(after.slice(newEnd))];
  if (!/[./]$/.test(words) || !right || !newRight) return undefined;
  return [
    start + (right[1]?.length ?? 0),
    end + right[0].length,
    newStart + (newRight[1]?.length ?? 0),
    newEnd + newRight[0].length,
  ];
}

const same = (a: Token | undefined, b: Token | undefined): boolean =>
  a !== undefined && b !== undefined && (a.text === b.text || (QUOTE.test(a.text) && QUOTE.test(b.text)));

const tokenised = new WeakMap<ChangedLine, Token[]>();

/** Aligns a line's token `first` with the old words in each changed line, and returns the best match. */
export function matchTerm(
  text: string,
  tokens: Token[],
  first: number,
  replacement: TermChange,
): TermMatch | undefined {
  const weight = ({ context, isTied, isEnclosed }: TermMatch): number =>
    2 * context.length + Number(isTied) + 2 * Number(isEnclosed);
  let best: TermMatch | undefined;
  for (const { edit, swap } of replacement.places.slice(0, MOST_COMPARED)) {
    const theirs = memo(tokenised, edit, () => tokensOf(edit.before));
    const [from, to] = [
      theirs.findIndex(({ start }) => start >= swap[0]),
      theirs.findLastIndex(({ end }) => end <= swap[1]),
    ];
    const shift = first - theirs.findIndex((token, at) => at >= from && isWord(token.text));
    if (!theirs.slice(from, to + 1).every((token, at) => same(token, tokens[from + at + shift]))) return undefined;
    const context: string[] = [];
    const reach = (edge: number, way: number): number => {
      let [at, words] = [edge, 0];
      while (
        (words < REACH || QUOTE.test(theirs[at + way]?.text ?? "")) &&
        same(theirs[at + way], tokens[at + way + shift])
      ) {
        at += way;
        const word = theirs[at]?.text ?? "";
        if (isWord(word) && !isFiller(word)) words += Number(context.push(word) > 0);
      }
      return at + shift;
    };
    const [left, right] = [reach(from, -1), reach(to, 1)];
    const [start, end] = [tokens[from + shift]?.start ?? 0, tokens[to + shift]?.end ?? 0];
    const [before, after] = [text.slice(tokens[left]?.start, start), text.slice(end, tokens[right]?.end)];
    const match = {
      replacement,
      edit,
      start,
      end,
      context,
      phrase: before + replacement.old + after,
      isTied: /[./@]$/.test(before) || /^(?:[(=]|[./]\w)/.test(after),
      isEnclosed: /["'`“][^\s"'`]*$/.test(before) && /^[^\s"'`]*["'`”]/.test(after),
    };
    if (!best || weight(match) > weight(best)) best = match;
  }
  return best;
}
