import { isSame, isSameName, type Quantity, termsOf } from "@fieldwork/text";
import { align, isNarrower } from "../alignment.ts";
import type { Claim } from "../claims.ts";
import { type Detector, unmatched } from "./clash.ts";
import { oppositesIn } from "./opposite.ts";

/** A time is the same time whether a thing "is", "starts" or "goes out" then. */
export const HAPPENING = new Set(termsOf("happen start go goes run hold schedule take place"));

/** The values that the whole claim allows: "must not exceed 5" and "the limit is 5" are both ceilings. */
function rangeOf(claim: Claim, { low, high, start }: Quantity): [number, number] | undefined {
  const limit = /\b(?:(maximum|limit)|minimum)\b[^\d]{0,60}$/i.exec(claim.text.slice(0, start));
  if (limit && low === high && !claim.denial) return limit[1] ? [-Infinity, high] : [low, Infinity];
  if (!claim.denial) return [low, high];
  return high === Infinity ? [-Infinity, low] : low === -Infinity ? [high, Infinity] : undefined;
}

const isBound = ([low, high]: [number, number]): boolean => !Number.isFinite(high - low);

/** "Tier 1 alerts" and "orders over $500 need" pick out a case. They set no value. */
function selectsCase(claim: Claim, { start, end, dimension, low, high }: Quantity): boolean {
  const inSubject = end <= claim.verbAt || (claim.verbAt === 0 && start < 12 && dimension.startsWith("label"));
  const isKey = start === 0 && claim.text[end] === ":";
  const namesKind = inSubject && dimension === "count" && claim.force === "must" && /^\d/.test(claim.text.slice(start));
  if (isKey || namesKind) return true;
  return inSubject && (dimension.startsWith("label") || dimension === "weekday" || (start > 0 && low !== high));
}

/** Its subject has a number that the other's lacks: "Channel 1" against "Channel 2". */
export function hasOwnLabel(claim: Claim, other: Claim): boolean {
  return unmatched(claim, other).some((own) => own.dimension.startsWith("label") && selectsCase(claim, own));
}

/** Each of its own figures is a bound that keeps one of the other's: "within 1 s" under "within 3 s". */
export function tightens(claim: Claim, other: Claim): boolean {
  const keeps = (x: Quantity, y: Quantity): boolean => {
    const [p, q] = [rangeOf(claim, x), rangeOf(other, y)];
    return Boolean(p && q && x.dimension === y.dimension && isBound(q) && q[0] <= p[0] && p[1] <= q[1]);
  };
  return unmatched(claim, other).every((x) => other.quantities.some((y) => keeps(x, y)));
}

/** Three replicas and sixteen cores are counts of different things. */
function countsShared(claim: Claim, { dimension, end }: Quantity, other: Claim): boolean {
  const counted = claim.words.filter(({ start }) => start >= end).slice(0, 2);
  return dimension !== "count" || counted.some(({ term = "" }) => other.terms.has(term));
}

/** Their figures are written differently and can all be met: one value in two units, or a value within a bound. */
export function figuresAgree(a: Claim, b: Claim): boolean {
  const meets = (x: Quantity, y: Quantity): boolean => {
    const [p, q] = [rangeOf(a, x), rangeOf(b, y)];
    if (!p || !q || x.dimension !== y.dimension || !isSameName(x, y)) return false;
    if (isSame(x, y)) return Boolean(a.denial) === Boolean(b.denial);
    const areOneBound = p.some((end, i) => !Number.isFinite(end) && end === q[i]);
    return !areOneBound && !Number.isFinite(p[0] + p[1] + q[0] + q[1]) && p[0] <= q[1] && q[0] <= p[1];
  };
  const isRewritten = a.quantities.some(({ text }) => !b.text.includes(text));
  const pairsUp = a.quantities.length === b.quantities.length;
  return isRewritten && pairsUp && a.quantities.every((x) => b.quantities.some((y) => meets(x, y)));
}

/** Two values for one thing: 30 days and 90 days, Monday and Thursday, at most 5 and at least 10. */
export const quantityClash: Detector = (a, b) => {
  const [inA, inB] = [unmatched(a, b), unmatched(b, a)];
  const rivals = inA.flatMap((x) =>
    inB
      .filter((y) => y.dimension === x.dimension && countsShared(a, x, b) && countsShared(b, y, a))
      .map((y) => [x, y] as const),
  );
  const [x, y] = rivals[0] ?? [];
  if (!x || !y || oppositesIn(a, b) || rivals.some(([p, q]) => selectsCase(a, p) || selectsCase(b, q)))
    return undefined;
  // Two figures that both change describe another case, unless they are the day and the hour of one event.
  if (rivals.length > 1 && !rivals.every(([{ dimension }]) => /^(?:weekday|clock|day)$/.test(dimension)))
    return undefined;
  const [rangeA, rangeB] = [rangeOf(a, x), rangeOf(b, y)];
  if (!rangeA || !rangeB || (x.name !== undefined && a.force === "may" && b.force === "may")) return undefined;

  const isSchedule = /^(?:weekday|clock|day)$/.test(x.dimension);
  const alignment = align(
    a,
    b,
    [...a.words, ...b.words].filter(({ term = "" }) => isSchedule && HAPPENING.has(term)),
  );
  const isDisjoint = !isSameName(x, y) || rangeA[1] < rangeB[0] || rangeB[1] < rangeA[0];
  // Two ceilings can both be kept. They are in tension only as two versions of the same rule.
  const isSameBound = isBound(rangeA) && rangeA.some((end, i) => !Number.isFinite(end) && end === rangeB[i]);
  const isRestated = alignment.a.covered + alignment.b.covered >= 1.3 && (a.force === "may") === (b.force === "may");
  const differs = rangeA[0] !== rangeB[0] || rangeA[1] !== rangeB[1];
  if (!isDisjoint && !(isSameBound && isRestated && differs)) return undefined;

  // A special case may have a figure of its own, unless it breaks a limit that was set for all.
  const binds = (general: Claim, range: [number, number]): boolean =>
    isDisjoint && (isBound(range) || (/^(?:all|every)\b/i.test(general.text) && x.dimension !== "count"));
  if (isNarrower(alignment.a) && !isNarrower(alignment.b) && !binds(b, rangeB)) return undefined;
  if (isNarrower(alignment.b) && !isNarrower(alignment.a) && !binds(a, rangeA)) return undefined;

  return {
    kind: "quantity",
    summary: `They give different values, ${x.text} against ${y.text}`,
    alignment,
  };
};
