import { strongest } from "../field/findings.ts";
import { dot, type Models } from "../field/models.ts";
import { memoised, memoisedPair } from "../memo.ts";
import { isRevision, type Note, topicOf } from "../notes/note.ts";
import { assertionOf } from "../text/reasons.ts";
import { TermIndex } from "../text/term-index.ts";
import { isLatin, termsOf } from "../text/words.ts";
import { align, areSetApart } from "./alignment.ts";
import { type Claim, centralClaimsOf } from "./claims.ts";
import { differInFigures, unmatched } from "./clashes/clash.ts";
import { isCapability, oppositesIn } from "./clashes/opposite.ts";
import { ownProducts } from "./clashes/product.ts";
import { claimsIn, type Dispute } from "./dispute.ts";
import { type Frame, frameOf, isPlacing } from "./topics.ts";
import { read } from "./verdict.ts";

const NEIGHBOURS = 14;
const PAIRS_PER_CLAIM = 4;
const LEAST_WORDING = 0.05;
const LEAST_MEANING = 0.53;
const LEAST_CONTRADICTION = 0.8;

const framed = memoised(frameOf);

export function rulingIndex(): TermIndex<Claim> {
  return new TermIndex({
    termsOf: ({ words, context }) => [
      ...words.flatMap((word) => (isPlacing(word) ? [] : (word.term ?? []))),
      ...context,
    ],
    neighbours: NEIGHBOURS,
    ownerOf: ({ note }) => note,
  });
}

/** The pairs of decisions and rules that share words and that `admits` lets in, whether or not they differ. */
export function neighbouringRulings(
  notes: Note[],
  index: TermIndex<Claim>,
  admits: (a: Claim, b: Claim) => boolean = () => true,
): Dispute[] {
  const pairs: Dispute[] = [];
  index.update(notes.flatMap(centralClaimsOf)).eachPair((a, b, score) => {
    if (score >= LEAST_WORDING && admits(a, b) && !isRevision(a.note, b.note))
      pairs.push({ claims: [a, b], summary: "They decide the same matter differently", score });
  });
  return pairs;
}

/**
 * The entailment model finds a contradiction in almost any two decisions, so their grammar has to show first that they
 * settle one matter: the same topic, neither a special case of it, and the same thing done to it.
 */
const settleOneMatter = memoisedPair((a: Claim, b: Claim): boolean => {
  if (differInFigures(a, b) || isCapability(a) || isCapability(b) || !isLatin(a.text + b.text)) return false;
  if (/\b(?:unless|except)\b/i.test(`${a.text} ${b.text}`)) return false;
  const knows = (claim: Claim, term: string): boolean => claim.terms.has(term) || claim.context.has(term);
  const shares = ({ topics }: Frame, other: Claim): string[] | undefined =>
    topics.find((topic) => topic.filter((term) => knows(other, term)).length > topic.length / 2);
  const [x, y] = [framed(a), framed(b)];
  const [topicA, topicB] = [shares(x, b), shares(y, a)];
  const [inA, inB] = [ownProducts(a, b), ownProducts(b, a)];
  const areCompetitors = inA.some(({ job }) => inB.some((other) => other.job === job));
  const coversAll = areCompetitors && [a, b].some(({ text }) => /^(?:all|every)/i.test(text));
  if ((!topicA && !topicB && !coversAll) || (inA.length > 0 && inB.length > 0 && !areCompetitors)) return false;

  const { a: sideA, b: sideB } = align(a, b);
  const narrows = ({ subject }: Frame, own: string[] | undefined, topic: string[] | undefined): boolean =>
    !own && subject.some((term) => topic?.includes(term));
  const areRivals = [...sideA.limits].some(
    (place) =>
      sideB.limits.has(place) &&
      (place === "subject" || place === "condition" || [...(topicA ?? []), ...(topicB ?? [])].includes(place.slice(5))),
  );
  if (areRivals || narrows(x, topicA, topicB) || narrows(y, topicB, topicA) || areSetApart(a, b)) return false;

  const doesOtherThing = ({ verb }: Frame, other: Claim): boolean =>
    verb !== undefined && !isPlacing(verb) && !knows(other, verb.term ?? "");
  return Boolean(oppositesIn(a, b)) || denies(a, b) || denies(b, a) || !(doesOtherThing(x, b) || doesOtherThing(y, a));
});

/** `a` rules out or does away with what `b` names. The model sees that contradiction in one direction only. */
function denies(a: Claim, b: Claim): boolean {
  const ruledOut = (claim: Claim): string[] => (claim.denial ? claim.denied : framed(claim).ended);
  const repeated = ruledOut(a).filter((term) => b.terms.has(term)).length;
  const isNamed = repeated >= 2 && repeated > ruledOut(a).length / 2;
  return isNamed && ruledOut(b).length === 0 && unmatched(a, b).length === 0;
}

/** What a claim asserts. Of two decisions in one sentence, that is the one that `other` speaks to. */
function saidIn({ passage }: Claim, other: Claim): string {
  const overlap = (part: string): number => termsOf(part).filter((term) => other.terms.has(term)).length;
  return assertionOf(passage.text)
    .split(/, and (?=\w+ \w+ \w+)/)
    .reduce((best, part) => (overlap(part) > overlap(best) ? part : best));
}

const textsOf = memoisedPair((a: Claim, b: Claim): [string, string] => [saidIn(a, b), saidIn(b, a)]);

/** The `total` pairs that are closest in meaning, with that as their score. With no model, words decide. */
export async function closest(pairs: Dispute[], total: number, models: Models): Promise<Dispute[]> {
  const shortlist = strongest(pairs, { total: 2 * total, each: 2 * PAIRS_PER_CLAIM }, claimsIn);
  const texts = shortlist.flatMap(({ claims }) => {
    const said = textsOf(...claims);
    return [...said, ...claims.map(({ note }, at) => [topicOf(note), said[at]].filter(Boolean).join(". "))];
  });
  const vectors = await models.embed(texts);
  const scored = shortlist.map((pair, at) => {
    const [a, b, titledA, titledB] = vectors?.slice(4 * at, 4 * at + 4) ?? [];
    return vectors ? { ...pair, score: (dot(a, b) + dot(titledA, titledB)) / 2 } : pair;
  });
  return strongest(scored, { total, each: PAIRS_PER_CLAIM }, claimsIn);
}

/** The decisions that go against each other in their own words, where no one difference can be named. */
export async function reversalsAmong(
  notes: Note[],
  index: TermIndex<Claim>,
  budget: number,
  models: Models,
): Promise<Dispute[]> {
  const matched = neighbouringRulings(notes, index, settleOneMatter);
  const close = (await closest(matched, budget, models)).filter(({ score }) => score >= LEAST_MEANING);
  const readings = await read(
    close.map(({ claims }) => textsOf(...claims)),
    models,
  );
  return close.flatMap((pair, at) => {
    const [a, b] = pair.claims;
    const { mutual = 0, contradiction = 0 } = readings?.[at] ?? {};
    const evidence = denies(a, b) || denies(b, a) ? contradiction : mutual;
    return evidence >= LEAST_CONTRADICTION ? { ...pair, score: 0.3 + 0.5 * pair.score } : [];
  });
}
