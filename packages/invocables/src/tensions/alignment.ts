import { termsOf, type Word, wordSet } from "@fieldwork/text";
import { type Claim, isListedRule } from "./claims.ts";

/** One claim, seen against another. */
export interface AlignedClaim {
  claim: Claim;
  /** The claim's words that are missing from both the other claim and that claim's context. */
  own: Word[];
  /** The places where its own words limit what it is about: "admin" before "sessions", "staging" after "for". */
  limits: Set<string>;
  /** The share of its terms that the other has too. */
  covered: number;
}

export interface Alignment {
  a: AlignedClaim;
  b: AlignedClaim;
  shared: number;
}

const CONDITIONS = wordSet("for when whenever if during while where after before upon");
const PLACES = wordSet("in on at from of to with by into");
export const DETERMINERS = wordSet("a an the all any every each our their its your this that");
/** What follows these is a verb, which rewords a claim rather than limits it. */
const BEFORE_VERB = wordSet("we you to must shall should will may can not never always do be is are");
/** A model takes one of these for another, though each is set up in its own way. */
const ENVIRONMENTS = wordSet("production staging development sandbox");
/** The subject of a requirement that could be any. */
const GENERIC = new Set(termsOf("system software application product team people"));

function limitsOf(claim: Claim, own: Word[], other: Claim): Set<string> {
  const words = claim.words.filter(({ lower }) => !DETERMINERS.has(lower));
  const limits = new Set<string>();
  words.forEach((word, at) => {
    if (!own.includes(word) || GENERIC.has(word.term ?? "")) return;
    const [previous, next] = [words[at - 1], words[at + 1]];
    const opener = words.slice(0, at).findLast(({ term }) => !term);
    const isNear = opener && word.start - opener.end < 30 && !/[,\d]/.test(claim.text.slice(opener.end, word.start));
    const isActing =
      (previous && word.start - previous.end === 1 && BEFORE_VERB.has(previous.lower)) ||
      // In "the vendor installs", against "is installed", the word before is the doer and no modifier.
      (claim.verbAt === 0 &&
        /[^s]s$/.test(next?.lower ?? "") &&
        other.words.some((w) => w.term === next?.term && w.lower.endsWith("ed")));
    if (word.start < claim.verbAt) limits.add("subject");
    if (next?.term && other.terms.has(next.term) && next.start - word.end === 1 && !isActing)
      limits.add(`kind ${next.term}`);
    if (isNear && CONDITIONS.has(opener.lower)) limits.add("condition");
    if (isNear && PLACES.has(opener.lower)) limits.add(`place ${opener.lower}`);
  });
  return limits;
}

function sideOf(claim: Claim, other: Claim, aside: Word[]): AlignedClaim {
  const own = claim.words.filter(
    (word) => word.term && !other.terms.has(word.term) && !other.context.has(word.term) && !aside.includes(word),
  );
  const covered = 1 - new Set(own.map(({ term }) => term)).size / claim.terms.size;
  return { claim, own, limits: limitsOf(claim, own, other), covered };
}

/** Compares what two claims are about. The words in `aside` are their known difference, and count as shared. */
export function align(a: Claim, b: Claim, aside: Word[] = []): Alignment {
  const shared = [...a.terms].filter((term) => b.terms.has(term)).length;
  return { a: sideOf(a, b, aside), b: sideOf(b, a, aside), shared };
}

/** Each limits the same place in its own way, as "audit logs" and "debug logs" do. */
export function areRivals({ a, b }: Alignment): boolean {
  return [...a.limits].some((place) => b.limits.has(place));
}

/** Each has a word of its own in the same spot, as "shall print the" and "shall display the" do. */
export function substitutes({ a, b }: Alignment): boolean {
  const spotsOf = ({ claim, own }: AlignedClaim): string[] =>
    own.flatMap((word) => {
      const at = claim.words.indexOf(word);
      return [`after ${claim.words[at - 1]?.lower}`, `before ${claim.words[at + 1]?.term ?? word.lower}`];
    });
  const spots = new Set(spotsOf(a));
  return spotsOf(b).some((spot) => spots.has(spot));
}

/** It speaks of a special case of the other's subject. */
export function isNarrower(side: AlignedClaim): boolean {
  const { claim, own, limits } = side;
  // "The vendor installs updates" only adds who does it. "Vendors must install updates" is a rule for some.
  const namesDoer =
    claim.force === "plain" &&
    claim.words.every((word) => !word.term || word.start >= claim.verbAt || own.includes(word));
  return [...limits].some((place) => !place.startsWith("place") && !(place === "subject" && namesDoer));
}

/** "Defaults to false" and "7 kB minified" take their subject from the note. */
export function isFragment({ passage: { text, form }, verbAt }: Claim): boolean {
  const isUnfinished = verbAt === 0 && form !== "row" && !/[.!;。]["”)]?$/.test(text);
  return isUnfinished || /^(?:\P{L}|(?:defaults|requires|supports|returns|uses|there) )/iu.test(text);
}

const foreign = (terms: string[], other: Claim): string[] =>
  terms.filter((term) => !other.context.has(term) && !other.terms.has(term));
const refersBack = ({ text }: Claim): boolean => /^(?:it|its|this|these|they|that)\b/i.test(text);

/** Whether a claim takes its subject from its title or heading. */
function leans(claim: Claim): boolean {
  if ((/^shall$/i.test(claim.forceText) || isListedRule(claim)) && claim.verbAt > 0) return refersBack(claim);
  const isShort = claim.terms.size < (/^the /i.test(claim.text) ? 4 : 2);
  return refersBack(claim) || isFragment(claim) || claim.passage.form === "step" || isShort;
}

/** Their settings are two of a kind, as "Billing service" and "Search service" are. */
export function areSiblings(a: Claim, b: Claim): boolean {
  const namesSetting = (claim: Claim, terms: string[]): boolean => terms.some((term) => claim.terms.has(term));
  return a.settings.some((inA, level) => {
    const inB = b.settings[level] ?? [];
    const [onlyA, onlyB] = [inA.filter((term) => !inB.includes(term)), inB.filter((term) => !inA.includes(term))];
    const isUnmatched = (only: string[], other: Claim): boolean =>
      only.length > 0 && foreign(only, other).length === only.length;
    const isAnchored = namesSetting(a, inA) && namesSetting(b, inB) && !leans(a) && !leans(b);
    const isParallel = inA[0] === inB[0] || inA.at(-1) === inB.at(-1);
    return isParallel && isUnmatched(onlyA, b) && isUnmatched(onlyB, a) && !isAnchored;
  });
}

/**
 * Whether the settings give the same words different subjects: "The timeout is 30 s" under "Billing service" and
 * under "Search service". A claim that names its subject means the same anywhere.
 */
export function areSetApart(a: Claim, b: Claim): boolean {
  if (a.note === b.note && !(isListedRule(a) && isListedRule(b))) return true;
  const isAdrift = (claim: Claim, other: Claim): boolean =>
    leans(claim) && claim.context.size > 0 && foreign([...claim.context], other).length === claim.context.size;
  const [driftsA, driftsB] = [isAdrift(a, b), isAdrift(b, a)];
  const [hereA = [], hereB = []] = [a, b].map(({ words }) => words.filter(({ lower }) => ENVIRONMENTS.has(lower)));
  const isElsewhere = hereA.length > 0 && hereB.length > 0 && !hereA.some(({ term = "" }) => b.terms.has(term));
  return isElsewhere || areSiblings(a, b) || (driftsA && (driftsB || refersBack(a))) || (driftsB && refersBack(b));
}
