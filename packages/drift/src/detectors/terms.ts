import { memo } from "@fieldwork/core/memo";
import { type Detector, type Evidence, eachLine, type Suspicion } from "../detector.ts";
import { type Document, isInCode, type Line } from "../documents/document.ts";
import { whyPathIsPassedOver } from "../documents/past.ts";
import type { Edit, Swap } from "../history/step.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import {
  grouped,
  isCompound,
  isFiller,
  isIdentifier,
  isNumber,
  isWord,
  patternOf,
  sole,
  squashed,
  type Token,
  tokensOf,
  wordsOf,
} from "../words.ts";

/** One replacement of a few words, with every place in which one step made it. */
interface Change {
  at: number;
  old: string;
  next: string;
  places: { edit: Edit; swap: Swap }[];
}

/** A line that has the old words, and what it shares around them with a line that was changed. */
interface Match {
  change: Change;
  edit: Edit;
  start: number;
  end: number;
  phrase: string;
  context: string[];
  marks: number;
}

const MOST_WORDS = 4;
/** Words on each side that count as context. */
const REACH = 3;

function changesIn({ history }: Evidence, vocabulary: ReadonlySet<string>): Map<string, Change[]> {
  const changes: [anchor: string, Change][] = [];
  for (const [at, { edits }] of history.steps.entries()) {
    const made = new Map<string, Change>();
    for (const edit of edits)
      for (const given of edit.swaps) {
        const swap = anchored(edit, given);
        if (!swap) continue;
        const [old, next] = [edit.before.slice(swap[0], swap[1]), edit.after.slice(swap[2], swap[3])];
        const words = wordsOf(old);
        const [anchor] = words;
        if (
          !anchor ||
          words.length > MOST_WORDS ||
          !words.every((word) => vocabulary.has(word)) ||
          (words.every(isFiller) && !/true|false/i.test(old))
        )
          continue;
        if (wordsOf(next).length > MOST_WORDS + 1 || (!isWord(next) && next !== "")) continue;
        const change = memo(made, `${old}\n${next}`, () => ({ at, old, next, places: [] }));
        if (change.places.push({ edit, swap }) === 1) changes.push([anchor, change]);
      }
  }
  return grouped(changes);
}

/** Words that were only added or only taken out count where they are part of a dotted name or a path, whose neighbour they then replace. */
function anchored({ before, after }: Edit, swap: Swap): Swap | undefined {
  const [start, end, newStart, newEnd] = swap;
  if (start < end && newStart < newEnd) return swap;
  const words = start < end ? before.slice(start, end) : after.slice(newStart, newEnd);
  if (/\s/.test(words) || !isWord(words)) return undefined;
  if (/^[./]/.test(words)) {
    const left = /[\w-]+$/.exec(before.slice(0, start))?.[0].length ?? 0;
    return left > 0 ? [start - left, end, newStart - left, newEnd] : undefined;
  }
  const [right, newRight] = [
    /^\s*[\w-]+/.exec(before.slice(end))?.[0] ?? "",
    /^\s*[\w-]+/.exec(after.slice(newEnd))?.[0] ?? "",
  ];
  if (!/[./]$/.test(words) || !right || !newRight) return undefined;
  const lead = (text: string, isEmpty: boolean): number => (isEmpty ? text.length - text.trimStart().length : 0);
  return [
    start + lead(right, start === end),
    end + right.length,
    newStart + lead(newRight, newStart === newEnd),
    newEnd + newRight.length,
  ];
}

const sameToken = (a: Token | undefined, b: Token | undefined): boolean =>
  a !== undefined && b !== undefined && (a.text === b.text || (/["'`]/.test(a.text) && /["'`]/.test(b.text)));

function matchOf(
  line: Line,
  tokens: Token[],
  first: number,
  change: Change,
  tokensOfEdit: (edit: Edit) => Token[],
): Match | undefined {
  let best: Match | undefined;
  for (const { edit, swap } of change.places.slice(0, 40)) {
    const theirs = tokensOfEdit(edit);
    const [from, to] = [
      theirs.findIndex(({ start }) => start >= swap[0]),
      theirs.findLastIndex(({ end }) => end <= swap[1]),
    ];
    const shift = first - theirs.findIndex((token, at) => at >= from && isWord(token.text));
    if (!theirs.slice(from, to + 1).every((token, at) => sameToken(token, tokens[from + at + shift]))) return undefined;
    const context: string[] = [];
    let marks = 0;
    const reach = (edge: number, way: number): number => {
      let [at, words] = [edge, 0];
      while (words < REACH && sameToken(theirs[at + way], tokens[at + way + shift])) {
        at += way;
        const { text = "" } = theirs[at] ?? {};
        if (!isWord(text)) marks += Number(Math.abs(at - edge) === 1 && /[./=(@:]/.test(text));
        else if (!isFiller(text) && ++words) context.push(text);
      }
      return at + shift;
    };
    const [left, right] = [reach(from, -1), reach(to, 1)];
    if (best && context.length + marks / 2 <= best.context.length + best.marks / 2) continue;
    const phrase = line.text.slice(tokens[left]?.start, tokens[right]?.end);
    best = {
      change,
      edit,
      context,
      marks,
      phrase,
      start: tokens[from + shift]?.start ?? 0,
      end: tokens[to + shift]?.end ?? 0,
    };
  }
  return best;
}

/** A commit replaced a name, a figure or a term elsewhere, and this line still has the old one among the same words. */
export const staleTerms: Detector = (evidence) => {
  const { documents, history, code, tree, isRecent } = evidence;
  if (!code.isWhole) return [];
  const frequency = new Map<string, number>();
  for (const { text } of documents)
    for (const word of wordsOf(text)) frequency.set(word, (frequency.get(word) ?? 0) + 1);
  const changes = changesIn(evidence, new Set(frequency.keys()));
  const tokenised = new Map<Edit, Token[]>();
  const tokensOfEdit = (edit: Edit): Token[] => memo(tokenised, edit, () => tokensOf(edit.before));
  const retired = new Map<Change, boolean>();
  const textNow = (edit: Edit): string => tree.texts.get(history.presentPath(edit.file) ?? "") ?? "";

  /** Whether the step left these words in a file that it changed them in, or the code still has them. */
  function survives(phrase: string, { places }: Change, document: Document): boolean {
    const pattern = patternOf(phrase);
    const files = new Set(places.map(({ edit }) => history.presentPath(edit.file) ?? ""));
    return (
      [...files].some((file) => file !== document.path && pattern.test(tree.texts.get(file) ?? "")) || code.has(phrase)
    );
  }

  function judge(document: Document, line: Line, match: Match): number {
    const { change, edit, context, marks, phrase } = match;
    const { old, next, places, at } = change;
    const words = wordsOf(old);
    const inCode =
      isInCode(line, match) || line.kind === "front-matter" || /\{[{%][^}]*$/.test(line.text.slice(0, match.start));
    const isFigure = words.every(isNumber);
    const isName =
      words.some(isIdentifier) ||
      (inCode && words.some(isCompound)) ||
      (!isFigure && words.some((word) => /\d/.test(word)));
    const isProper =
      words.every((word) => /^[A-Z]/.test(word) || isFiller(word)) &&
      wordsOf(next).every((word) => /^[A-Z]/.test(word) || isFiller(word));
    if (!inCode && !isFigure && !isName && !(isProper && places.length > 1)) return 0;
    if (!inCode && squashed(old) === squashed(next)) return 0;
    const files = new Set(places.map((place) => place.edit.file));
    const isRetired = !isFigure && memo(retired, change, () => !survives(old, change, document));
    const score =
      (isName ? 2 : isFigure ? (old.length > 2 ? 1 : 0.5) : 1) +
      Math.min(
        context.reduce((sum, word) => sum + (isCompound(word) ? 1.5 : 1), 0),
        3,
      ) +
      marks / 2 +
      (places.length > 1 ? 1 : 0) +
      (files.size > 2 ? 0.5 : 0) +
      (isRetired ? 1 : 0);
    if (score < (isRecent(at) ? 3.5 : 5.5)) return 0;
    if (context.length === 0 && !isRetired && marks === 0) return 0;
    if (
      files.has(document.path) ||
      ([...files].some((file) => history.presentPath(file) === document.path) && !isRetired)
    )
      return 0;
    if (!history.predates(line.text, old, at) || (!isRetired && survives(phrase, change, document))) return 0;
    if (next !== "" && !patternOf(next).test(textNow(edit))) return 0;
    if (whyPathIsPassedOver(edit.file) || (roleOf(edit.file) === "source" && isSample(edit.file) && !isRecent(at)))
      return 0;
    return score;
  }

  return eachLine(evidence, (document, line) => {
    if (!wordsOf(line.text).some((word) => changes.has(word))) return [];
    const tokens = tokensOf(line.text);
    return tokens.flatMap((token, first): Suspicion[] => {
      const matches = (changes.get(token.text) ?? []).flatMap((change) => {
        const match =
          change.at > history.writtenAt(line.text, token.text)
            ? matchOf(line, tokens, first, change, tokensOfEdit)
            : undefined;
        const score = match ? judge(document, line, match) : 0;
        return match && score > 0 ? { ...match, score } : [];
      });
      const [best] = matches.sort((a, b) => b.score - a.score);
      if (!best) return [];
      const { change, edit, start, end, score } = best;
      const next = sole(matches.filter((each) => each.score === score).map((each) => each.change.next));
      return [
        {
          kind: wordsOf(change.old).some(isIdentifier) ? "name" : "value",
          document,
          line,
          start,
          end,
          at: change.at,
          why: `${change.old} became ${change.next} in ${edit.file}.${process.env.WHY ? ` [${score} n=${change.places.length} ${best.phrase}]` : ""}`,
          evidence: [{ file: edit.file, line: edit.line, quote: edit.after }],
          fix:
            next === undefined
              ? undefined
              : { replacements: [{ start, end, text: next }], what: `${change.old} to ${next}` },
        },
      ];
    });
  });
};
