import { type LinkVisitor, TermIndex } from "@fieldwork/text";
import { memoised, memoisedPair } from "../memo.ts";
import { bothWays, isRevision } from "../notes/note.ts";
import { areSetApart } from "./alignment.ts";
import { type Claim, ownerOf } from "./claims.ts";
import { choiceClash } from "./clashes/choice.ts";
import type { Clash, Detector } from "./clashes/clash.ts";
import { denialClash } from "./clashes/denial.ts";
import { exclusionClash } from "./clashes/exclusion.ts";
import { forceClash } from "./clashes/force.ts";
import { oppositeClash } from "./clashes/opposite.ts";
import { productClash } from "./clashes/product.ts";
import { HAPPENING, quantityClash } from "./clashes/quantity.ts";
import type { Dispute } from "./dispute.ts";
import { PLACING } from "./topics.ts";

/** Two claims whose wording disagrees. Whether they are about the same thing is still to be judged. */
export interface Suspect extends Clash, Dispute {
  /** How much of the two claims is the same, from 0 to 1. */
  score: number;
}

const DETECTORS: Detector[] = [
  quantityClash,
  denialClash,
  forceClash,
  exclusionClash,
  oppositeClash,
  productClash,
  choiceClash,
];
const LIGHT = new Set([...PLACING, ...HAPPENING]);
const NEIGHBOURS = 8;
const LEAST_SIMILARITY = 0.2;

function clashBetween(a: Claim, b: Claim): Suspect | undefined {
  if (isRevision(a.note, b.note) || areSetApart(a, b)) return undefined;
  for (const detect of DETECTORS) {
    const clash = detect(a, b) ?? detect(b, a);
    if (!clash) continue;
    const { a: x, b: y, shared } = clash.alignment;
    const [less, more] = [Math.min(x.covered, y.covered), Math.max(x.covered, y.covered)];
    if (shared === 0 || more < 0.5 || (shared === 1 && less < 0.5)) return undefined;
    return { ...clash, claims: [x.claim, y.claim], score: (2 * more + less) / 3 };
  }
  return undefined;
}

export const suspectOf = memoisedPair(clashBetween);

/** What a sentence says counts five times as much as its setting. */
function weighted({ termList, context }: Claim): string[] {
  return termList.concat(termList, termList, termList, termList, [...context]);
}

export function claimIndex(): TermIndex<Claim> {
  return new TermIndex({ termsOf: weighted, neighbours: NEIGHBOURS, ownerOf, textOf: ({ said }) => said });
}

/**
 * A quick test for `isPlain`, which few pairs pass. A difference sets aside a few terms on both sides, or one where only
 * one side need be covered. Verbs of placing and happening may be set aside too.
 */
function mayBePlain(a: Claim, b: Claim): boolean {
  let shared = 0;
  for (const term of a.termList) if (b.termList.includes(term)) shared++;
  if (shared === 0) return false;
  const inA = ownTermsIn(a, b);
  const inB = ownTermsIn(b, a);
  return shared >= 2 ? Math.min(inA, inB) <= 1 || Math.max(inA, inB) <= 4 : Math.max(inA, inB) <= 3;
}

function ownTermsIn({ termList }: Claim, other: Claim): number {
  let own = 0;
  for (const term of termList) {
    if (!other.termList.includes(term) && !LIGHT.has(term) && !other.context.has(term)) own++;
  }
  return own;
}

const verdicts = memoised((index: TermIndex<Claim>) => ({
  plain: index.remembering<boolean>(),
  any: index.remembering<boolean>(),
}));

/**
 * Checks each claim against the few in other notes that are worded most like it. Only a completion model has a use for
 * `any` suspect, and the search is much quicker for those that may be `plain`.
 */
export function suspectsAmong(claims: Claim[], index: TermIndex<Claim>, wanted: "plain" | "any" = "plain"): Suspect[] {
  const suspects: Suspect[] = [];
  const remembered = verdicts(index)[wanted];
  const check: LinkVisitor = (first, second, _, link) => {
    const a = claims[first] as Claim;
    const b = claims[second] as Claim;
    const isSuspect = (): boolean => (wanted === "any" || mayBePlain(a, b)) && clashBetween(a, b) !== undefined;
    const suspect = remembered(link, isSuspect) && suspectOf(a, b);
    if (suspect) suspects.push(suspect);
  };
  index.update(claims).eachLink(check, { least: LEAST_SIMILARITY });

  // When several claims fill the same blank in several ways, they are a list and not a dispute.
  const alternatives = new Map<Claim, Set<string>>();
  for (const { alignment } of suspects.filter(({ kind, score }) => kind === "choice" && score === 1)) {
    for (const [side, other] of bothWays(alignment.a, alignment.b)) {
      const filler = [...other.claim.terms].filter((term) => !side.claim.terms.has(term)).join(" ");
      alternatives.set(side.claim, (alternatives.get(side.claim) ?? new Set<string>()).add(filler));
    }
  }
  return suspects.filter(
    (suspect) => suspect.kind !== "choice" || suspect.claims.every((claim) => (alternatives.get(claim)?.size ?? 0) < 2),
  );
}
