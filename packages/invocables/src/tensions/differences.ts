import { termOf, termsOf, type Word } from "@fieldwork/text";
import { isSame, isSameName, type Quantity, quantitiesOf } from "@fieldwork/text/quantities";
import type { Statement } from "@fieldwork/text/statement";
import { productsIn } from "./products.ts";

/** What two statements say differently. Whether they say it of the same thing is another question. */
export interface Difference {
  kind: "figure" | "change" | "denial" | "force" | "opposite" | "only" | "product";
  why: string;
  /** The words that make the difference. */
  words: Word[];
  /** The two texts, with one reworded so that this difference is gone. */
  reconciled: [string, string];
  /** Where each has its own words, if either's could stand in the other's place. */
  rivals?: Map<Statement, Span>;
}

/** Looks from `a` to `b`. It is asked both ways round. */
type Detector = (a: Statement, b: Statement) => Difference | undefined;
type Span = Pick<Word, "start" | "end">;

const OPPOSITES = new Set(
  `enable/disable allow/deny allow/block allow/reject accept/reject include/exclude public/private internal/external
  manual/automatic manually/automatically open/closed increase/decrease ascending/descending visible/hidden on/off start/stop
  before/after online/offline local/remote temporary/permanent first/last oldest/newest highest/lowest tabs/spaces
  static/dynamic true/false same/different uppercase/lowercase`
    .split(/\s+/)
    .map((pair) => pair.split("/").map((word) => termOf(word) ?? word))
    .flatMap(([x, y]) => [`${x}/${y}`, `${y}/${x}`]),
);
/** What stands in the place of a denial, or of words that leave a choice, once that is taken back. */
const AFFIRMED: [RegExp, string][] = [
  [/\b(?:(?:do|does|are|is) ?n[o'’]t (?:need|have|required) to|need not|may)\b/i, "must"],
  [/\b(?:optional|not (?:required|needed|mandatory))\b/i, "required"],
  [/\bcan(?:not|['’]t)\b/i, "can"],
  [/\bwon['’]t\b/i, "will"],
  [/\bwithout\b/i, "with"],
  [/\bno(?=body|thing)/i, "any"],
  [/\b(?:forbidden|prohibited|banned|disallowed)\b/i, "allowed"],
  [/n['’]t\b|\b(?:no longer|not?|never) /i, ""],
  [/\bha(?:s|ve) been (?:removed|stopped|dropped|retired|discontinued|abolished)(?: from)?\b/i, "is in"],
  [/\b(?:stopped|dropped|removed|retired|discontinued|abolished)\b/i, "kept"],
];

const keyOf = (word: Word): string => word.term ?? word.lower;
const ownTo = (a: Statement, b: Statement): Statement["words"] =>
  a.words.filter((word) => !b.words.some((other) => keyOf(other) === keyOf(word)));
const spanOf = (words: Span[]): Span => ({ start: words[0]?.start ?? 0, end: words.at(-1)?.end ?? 0 });
const textOf = ({ text }: Statement, { start, end }: Span): string => text.slice(start, end);
const swapped = ({ text }: Statement, { start, end }: Span, words: string): string =>
  text.slice(0, start) + words + text.slice(end);

function affirmed(text: string, rules: [RegExp, string][]): string {
  const [pattern, words = ""] = rules.find(([each]) => each.test(text)) ?? [];
  return pattern ? text.replace(pattern, words) : text;
}

/** `a` has `x` where `b` has `y`. */
function exchange(
  kind: Difference["kind"],
  opening: string,
  a: Statement,
  x: Span[],
  b: Statement,
  y: Span[],
): Difference {
  const [from, to] = [spanOf(x), spanOf(y)];
  const within = ({ words }: Statement, { start, end }: Span): Word[] =>
    words.filter((word) => word.start >= start && word.end <= end);
  return {
    kind,
    why: `${opening}, ${textOf(a, from)} against ${textOf(b, to)}`,
    words: [...within(a, from), ...within(b, to)],
    reconciled: [swapped(a, from, textOf(b, to)), b.text],
    rivals: new Map([
      [a, from],
      [b, to],
    ]),
  };
}

/** The quantities of `a` that `b` does not have. */
export const unmatched = (a: Statement, b: Statement): Quantity[] =>
  a.quantities.filter((x) => !b.quantities.some((y) => isSame(x, y)));

/** The values that the whole statement allows: "must not exceed 5" and "the limit is 5" are both ceilings. */
function rangeOf({ text, denial }: Statement, { low, high, start }: Quantity): [number, number] | undefined {
  const limit = /\b(?:(maximum|limit)|minimum)\b\D{0,60}$/i.exec(text.slice(0, start));
  if (!denial) return limit && low === high ? (limit[1] ? [-Infinity, high] : [low, Infinity]) : [low, high];
  return high === Infinity ? [-Infinity, low] : low === -Infinity ? [high, Infinity] : undefined;
}

/** Whether they cannot both be met, or are two versions of one limit. */
function areRivals(a: Statement, x: Quantity, b: Statement, y: Quantity): boolean {
  const [p, q] = [rangeOf(a, x), rangeOf(b, y)];
  if (!p || !q || x.dimension !== y.dimension || x.dimension === "label") return false;
  const counted = ({ words }: Statement, { end }: Quantity): unknown[] => {
    const terms = words.filter(({ start }) => start >= end).map(({ term }) => term);
    return terms.slice(0, [...terms, undefined].indexOf(undefined));
  };
  if (x.dimension === "count" && !counted(a, x).some((term) => counted(b, y).includes(term))) return false;
  const isOneLimit = p.some((end, at) => !Number.isFinite(end) && end === q[at]);
  return !isSameName(x, y) || p[1] < q[0] || q[1] < p[0] || (isOneLimit && `${p}` !== `${q}`);
}

const figure: Detector = (a, b) => {
  for (const x of unmatched(a, b)) {
    const y = unmatched(b, a).find((each) => areRivals(a, x, b, each));
    if (y) return exchange("figure", "They give different values", a, [x], b, [y]);
  }
  return undefined;
};

/** `b` holds to what `a` has left behind or turns down. */
const change: Detector = (a, b) => {
  if (!a.declined || b.denial || b.declined) return undefined;
  const [terms, figures] = [termsOf(a.declined).filter((term) => !a.terms.has(term)), quantitiesOf(a.declined)];
  const old = b.words.filter(({ term = "" }) => terms.includes(term));
  const isHeld =
    figures.length > 0
      ? figures.some((x) => unmatched(b, a).some((y) => isSame(x, y)))
      : terms.length > 0 && terms.every((term) => b.terms.has(term));
  const now =
    figures.length > 0
      ? unmatched(a, b).slice(-1)
      : ownTo(a, b)
          .filter(({ term }) => term)
          .slice(-terms.length);
  if (!isHeld || now.length === 0) return undefined;
  return {
    kind: "change",
    why: `One still has ${a.declined.trim()}, which the other rules out`,
    words: [...old, ...a.words.filter((word) => now.some(({ start }) => start === word.start))],
    reconciled: [swapped(a, spanOf(now), a.declined), b.text],
  };
};

/** "Never on Fridays" leaves the other days alone. */
const denial: Detector = (a, b) =>
  a.denial &&
  !b.denial &&
  b.force !== "optional" &&
  unmatched(a, b).length === 0 &&
  a.denied.some((term) => b.terms.has(term))
    ? {
        kind: "denial",
        why: "One rules out what the other states",
        words: [],
        reconciled: [affirmed(a.text, AFFIRMED.slice(2)), b.text],
      }
    : undefined;

const force: Detector = (a, b) =>
  a.force === "must" &&
  !a.denial &&
  !b.denial &&
  (b.force === "optional" || (b.force === "may" && /\bmay\b/.test(b.text)))
    ? {
        kind: "force",
        why: "One requires what the other leaves open",
        words: [],
        reconciled: [a.text, affirmed(b.text, AFFIRMED)],
      }
    : undefined;

/**
 * The words in which a statement makes a choice. What can be done one way can mostly be done another too, and in a
 * subject other words name another case: internal and external users.
 */
const chosenIn = (a: Statement, b: Statement): Statement["words"] =>
  a.force === "may" || a.denial || /\b(?:able|allows? [^,]{1,40}) to\b/.test(a.text)
    ? []
    : ownTo(a, b).filter(({ start }) => start > a.verbAt);

/** It leads into a word that the other has too, as in "successful logins" and "Adoption Leave". */
function namesKind({ words }: Statement, { end }: Span, other: Statement): boolean {
  const next = words.find(({ start }) => start === end + 1);
  return next?.term !== undefined && other.terms.has(next.term);
}

const opposite: Detector = (a, b) => {
  const undoes = (x: Word, y: Word): boolean =>
    y.lower.length > 3 && x.lower.replace(/^(?:un|non|dis|a(?=s))/, "") === y.lower;
  const inB = chosenIn(b, a);
  for (const x of chosenIn(a, b)) {
    const y = inB.find((each) => OPPOSITES.has(`${keyOf(x)}/${keyOf(each)}`) || undoes(x, each));
    if (y && !namesKind(a, x, b)) return exchange("opposite", "They say opposite things", a, [x], b, [y]);
  }
  return undefined;
};

/** `a` reserves something to what stands by its "only", and `b` has something else in that place. */
const only: Detector = (a, b) => {
  const at = a.words.findIndex(({ lower, start }) => lower === "only" && a.text[start - 1] !== "-");
  if (at < 0 || a.denial || b.denial || b.words.some(({ lower }) => lower === "only")) return undefined;
  const reserved = ownTo(a, b).filter(
    (word) => word.lower === "only" || (word.term && word.tag !== "VERB" && a.words.slice(at, at + 4).includes(word)),
  );
  const others = ownTo(b, a).filter(({ term, lower }) => term || /^(?:any|every|all$)/.test(lower));
  if (others.length === 0 || others.length > 2 || (reserved.length === 1 && at < a.words.length - 1)) return undefined;
  return {
    ...exchange("only", "", a, reserved, b, others),
    why: "One reserves what the other opens more widely",
    words: [...reserved, ...others],
  };
};

const product: Detector = (a, b) => {
  const chosen = (one: Statement, other: Statement): ReturnType<typeof productsIn> =>
    productsIn(chosenIn(one, other)).filter(({ name }) => !productsIn(other.words).some((each) => each.name === name));
  for (const x of chosen(a, b)) {
    const y = chosen(b, a).find(({ job }) => job === x.job);
    if (y) return exchange("product", "They choose differently", a, [x.word], b, [y.word]);
  }
  return undefined;
};

export function differenceOf(a: Statement, b: Statement): Difference | undefined {
  const inEither = (detect: Detector): Difference | undefined => detect(a, b) ?? detect(b, a);
  const [figures, opposed] = [inEither(figure), inEither(opposite)];
  // "On above 30 degrees" and "off below 20 degrees" are two ends of one band.
  if (figures && opposed) return undefined;
  return [change, denial, force, only, product].reduce(
    (found, detect) => found ?? inEither(detect),
    figures ?? opposed,
  );
}
