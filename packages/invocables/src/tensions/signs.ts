import { memoisedPair } from "../memo.ts";
import { type AlignedClaim, align, DETERMINERS, isFragment, isNarrower, substitutes } from "./alignment.ts";
import type { Claim } from "./claims.ts";
import { differInFigures } from "./clashes/clash.ts";
import { isCapability, oppositesIn } from "./clashes/opposite.ts";
import { figuresAgree, hasOwnLabel, tightens } from "./clashes/quantity.ts";
import { frameOf, isPlacing } from "./topics.ts";

/** What the grammar of two claims says about whether both can hold. Each is a count, or 1 for yes. */
export interface Signs {
  /** They differ in a figure, a denial or a duty, or one shuts out whatever it does not name. */
  marked: number;
  /** Each has a word of its own in the same spot. */
  substituted: number;
  /** The same is done to two things, which is no either-or: "shows the time", "shows the date". */
  otherObjects: number;
  /** Both offer something, and a product can offer many things. */
  abilities: number;
  /** Their subjects are two kinds of one thing: "front door", "back door". */
  otherSubjects: number;
  /** Neither says a word of the other's subject: "cakes", "pies". */
  strangers: number;
  /** They do two different things to one subject: "is stored", "is sliced". */
  otherDeeds: number;
  /** Each holds under a condition of its own. It is 3 when one condition denies the other. */
  otherConditions: number;
  /** One speaks of a special case of the other, which may have a figure or a way of its own. It is 2 for a stricter bound. */
  specialCase: number;
  /** How many of the two are said in passing, and are neither a rule nor a figure. */
  remarks: number;
  /** How many of the two stand among other sentences, which may qualify them. */
  surrounded: number;
  /** How many words past the first few each has of its own. Long sentences that differ much say different things. */
  excess: number;
  /** Their figures differ only in how they are put, or one lies within the other. */
  figuresAgree: number;
  /** Two bans can both be kept. */
  bans: number;
  /** How many of the two cannot be read alone. */
  fragments: number;
}

const EXCLUSIVE =
  /\b(?:only|solely|exclusively|exactly|just|instead of|rather than|(?:restricted|limited) to|regardless|entirely|single|by default|(?:nobody|nothing|nowhere) else)\b/i;
const CONDITION =
  /\b(?:when|whenever|if|while|during|for|upon|as an?)\b[^,]{1,120}|^(?:in|on|at|after|before)\b.{1,60}?(?:,| the )/i;

const CONTINUES =
  /^(?:Otherwise|Instead|Thus|It(?! shall be possible)|They|This|These|That|Those|Such|In th(?:at|is) case)\b|^\(/u;
const FEW_WORDS = 3;

function hasOwnCondition({ claim, own }: AlignedClaim): boolean {
  const found = CONDITION.exec(claim.text);
  return found !== null && own.some(({ start, end }) => start > found.index && end <= found.index + found[0].length);
}

/** One tool may serve many ends. */
function hasOwnUse(side: AlignedClaim): boolean {
  return /^us(?:e|es|ed|ing)$/.test(frameOf(side.claim).verb?.lower ?? "") && hasOwnCondition(side);
}

function hasOwnSubject({ claim, own }: AlignedClaim): boolean {
  return own.some(({ term = "" }) => frameOf(claim).subject.includes(term));
}

function hasForeignSubject({ claim, own }: AlignedClaim): boolean {
  const { subject } = frameOf(claim);
  return subject.length > 0 && subject.every((term) => own.some((word) => word.term === term));
}

function hasOwnDeed({ claim, own }: AlignedClaim): boolean {
  const { verb } = frameOf(claim);
  return verb !== undefined && own.includes(verb);
}

/** Whether the claim shares its verb with the other claim, but has a different object. */
function hasOwnObject({ claim, own }: AlignedClaim): boolean {
  const { verb } = frameOf(claim);
  if (!verb || own.includes(verb) || /\b(?:is|are|be) $/.test(claim.text.slice(0, verb.start))) return false;
  if (isPlacing(verb) && !/^(?:store|keep)/.test(verb.lower)) return false;
  const rest = claim.words.filter(({ start, lower }) => start > verb.start && !DETERMINERS.has(lower));
  const end = rest.findIndex(({ term }) => !term);
  return rest.slice(0, end < 0 ? undefined : end).some((word) => own.includes(word) && !word.lower.endsWith("ly"));
}

function isDependent(claim: Claim): boolean {
  if (claim.note.passages.length === 1) return false;
  return CONTINUES.test(claim.passage.text) || (isFragment(claim) && !claim.isRuling);
}

export const signsOf = memoisedPair((a: Claim, b: Claim): Signs => {
  const alignment = align(a, b);
  const sides = [alignment.a, alignment.b];
  const isExclusive = [a, b].some(({ said }) => EXCLUSIVE.test(said));
  const figures = differInFigures(a, b);
  const differIn = (has: (claim: Claim) => unknown): boolean => Boolean(has(a)) !== Boolean(has(b));
  const marked =
    figures || isExclusive || differIn(({ denial }) => denial) || differIn(({ force }) => force === "optional");
  const sharesSubject = frameOf(a).subject.some((term) => frameOf(b).subject.includes(term));
  const areNumbered = hasOwnLabel(a, b) && hasOwnLabel(b, a);
  const narrows = (side: AlignedClaim, other: AlignedClaim): boolean =>
    other.own.length === 0 &&
    (isNarrower(side) ||
      side.own.some(({ end }) => side.claim.words.some(({ start, term }) => term && start === end + 1)));
  const specialness = (side: AlignedClaim, other: AlignedClaim): number =>
    narrows(side, other) ? 1 + Number(hasOwnSubject(side) && tightens(side.claim, other.claim)) : 0;
  return {
    marked: Number(marked),
    substituted: Number(areNumbered || substitutes(alignment)),
    otherObjects: Number(!marked && (sides.every(hasOwnObject) || sides.every(hasOwnUse))),
    abilities: Number(!marked && isCapability(a) && isCapability(b)),
    otherSubjects: Number(!isExclusive && sharesSubject && (sides.every(hasOwnSubject) || areNumbered)),
    strangers: Number(!isExclusive && sides.every(hasForeignSubject)),
    otherDeeds: Number(!marked && !oppositesIn(a, b) && sharesSubject && sides.every(hasOwnDeed)),
    otherConditions:
      a.isOtherwise !== b.isOtherwise && [a, b].every(({ text }) => CONDITION.test(text))
        ? 3
        : Number(sides.every(hasOwnCondition)),
    specialCase: figures
      ? Math.max(specialness(alignment.a, alignment.b), specialness(alignment.b, alignment.a))
      : Number(!marked && sharesSubject && hasOwnSubject(alignment.a) !== hasOwnSubject(alignment.b)),
    remarks: [a, b].filter(({ isRemark }) => isRemark).length,
    fragments: [a, b].filter(isDependent).length,
    surrounded: [a, b].filter(({ isRuling }) => !isRuling).length,
    excess: Math.max(0, Math.min(...sides.map(({ own }) => own.length)) - FEW_WORDS),
    figuresAgree: Number(!isExclusive && figuresAgree(a, b)),
    bans: Number(Boolean(a.denial && b.denial) && !a.quantities.some(({ low, high }) => low !== high)),
  };
});
