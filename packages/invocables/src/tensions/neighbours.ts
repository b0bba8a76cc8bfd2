import { dot } from "@fieldwork/client";
import { type LinkVisitor, Meanings, Rankings, type TermIndex } from "@fieldwork/text";
import type { ModelClient } from "../field/models.ts";
import { memoised, memoisedPair } from "../memo.ts";
import { isRevision } from "../notes/note.ts";
import { areSetApart } from "./alignment.ts";
import { type Claim, ownerOf } from "./claims.ts";
import type { Candidate } from "./verdict.ts";

const BY_MEANING = 5;
const LEAST_WORDING = 0.3;
const LEAST_MEANING = 0.5;
const LEAST_LEAD = -0.02;
/** A claim is paired with this many others, of its own choosing. */
const PARTNERS = 3;
/** The least similarity assumed for a claim's other neighbours, for fields too small to measure it. */
const CROWD = 0.5;

export const claimMeanings = (): Meanings<Claim> => new Meanings(BY_MEANING, ownerOf);

const linkMeanings = memoised((index: TermIndex<Claim>) => index.remembering<number>());

/** Most sentences of long notes are like no other, and embedding them would be most of a run's cost. */
function worthReading(claims: Claim[], index: TermIndex<Claim>): boolean[] {
  const isWorth = claims.map(({ isRuling }) => isRuling || claims.length <= Meanings.MOST);
  const match = (a: number, b: number): void => {
    if (claims[a]?.isRemark && claims[b]?.isRemark) return;
    isWorth[a] = true;
    isWorth[b] = true;
  };
  index.eachLink(match, { least: LEAST_WORDING });
  return claims.map(({ isLegible }, at) => isLegible && Boolean(isWorth[at]));
}

/** Each claim's closest by embedding, among those that words or meaning bring together. Claims go by their positions. */
async function closestAmong(
  claims: Claim[],
  index: TermIndex<Claim>,
  meanings: Meanings<Claim>,
  models: ModelClient,
): Promise<Rankings | undefined> {
  const isRead = worthReading(claims, index);
  const embedded = await models.embed(claims.filter((_, at) => isRead[at]).map(({ said }) => said));
  if (!embedded) return undefined;
  let used = 0;
  const vectors = isRead.map((read) => (read ? embedded[used++] : undefined));

  const closest = new Rankings(BY_MEANING, (one, other) => one < other).reserve(claims.length);
  const add = (a: number, b: number, meaning: number): void => {
    if (!closest.holds(a, b)) closest.offer(a, b, meaning);
    if (!closest.holds(b, a)) closest.offer(b, a, meaning);
  };
  const remembered = linkMeanings(index);
  const weigh: LinkVisitor = (a, b, _, link) => {
    const meaning = remembered(link, () => dot(vectors[a], vectors[b]));
    add(a, b, meaning);
  };
  index.eachLink(weigh, { among: isRead });
  if (claims.length > Meanings.MOST) return closest;
  const positions = new Map(claims.map((claim, at) => [claim, at]));
  const positionOf = (claim: Claim): number => positions.get(claim) ?? 0;
  meanings
    .update(claims, (claim) => vectors[positionOf(claim)])
    .eachPair((a, b, meaning) => add(positionOf(a), positionOf(b), meaning));
  return closest;
}

const areComparable = memoisedPair((a: Claim, b: Claim): boolean => !isRevision(a.note, b.note) && !areSetApart(a, b));

/**
 * Each claim with its closest few, found by words and by meaning. Two versions of one rule stand out from the rest of
 * the field, and the members of a family of rules do not. With no model there are none. `index` holds the claims already.
 */
export async function neighboursAmong(
  claims: Claim[],
  index: TermIndex<Claim>,
  meanings: Meanings<Claim>,
  models: ModelClient,
): Promise<Candidate[]> {
  const closest = await closestAmong(claims, index, meanings, models);
  if (!closest) return [];
  const { others, scores } = closest;
  // Averages two other neighbours on each side, so that one more copy of a rule does not hide the pair.
  const crowdAround = (claim: number, partner: number): number => {
    let sum = 0;
    for (let place = closest.start(claim), taken = 0; place < closest.end(claim) && taken < 2; place++) {
      if (others[place] === partner) continue;
      sum += scores[place] as number;
      taken++;
    }
    return sum / 2;
  };
  const candidates: Candidate[] = [];
  for (let a = 0; a < claims.length; a++) {
    for (let place = closest.start(a); place < Math.min(closest.end(a), closest.start(a) + PARTNERS); place++) {
      const [b, meaning] = [others[place] as number, scores[place] as number];
      if (meaning < LEAST_MEANING || (b < a && closest.holds(b, a, PARTNERS))) continue;
      const lead = meaning - Math.max(CROWD, (crowdAround(a, b) + crowdAround(b, a)) / 2);
      const pair: Candidate["claims"] = [claims[Math.min(a, b)] as Claim, claims[Math.max(a, b)] as Claim];
      if (lead >= LEAST_LEAD && areComparable(...pair)) candidates.push({ claims: pair, lead });
    }
  }
  return candidates;
}
