import { cosine, isLatin, Meanings, Rankings, TermIndex } from "@fieldwork/text";
import type { ModelClient } from "../field/models.ts";
import type { Claim } from "./claims.ts";

/** Two claims that may speak of one thing. */
export interface Candidate {
  claims: [Claim, Claim];
  /** The cosine of their words. */
  wording: number;
  /** The same for their other neighbours. Two versions of one rule stand out from those, and the members of a family do not. */
  crowd: number;
}

/** What one search keeps for the next, so that it pays only for what changed. */
export interface Indexes {
  words: TermIndex<Claim>;
  meanings: Meanings<Claim>;
}

const NEIGHBOURS = { words: 5, meaning: 2 };
const LEAST = { wording: 0.15, meaning: 0.55 };
/** Up to this many claims are all embedded. In more, that is most of a run's time, and finds next to nothing that words do not. */
const MOST_EMBEDDED = 400;

export const newIndexes = (): Indexes => ({
  words: new TermIndex({
    termsOf: ({ terms, setting }) => [...terms, ...terms, ...setting.flat()],
    neighbours: NEIGHBOURS.words,
    ownerOf: ({ owner }) => owner,
    textOf: ({ said }) => said,
  }),
  meanings: new Meanings(NEIGHBOURS.meaning, ({ owner }) => owner),
});

/** Each claim with the few in other notes that are most like it. A pair is in the order of its texts, wherever its notes move. */
export async function candidatesAmong(
  claims: Claim[],
  { words, meanings }: Indexes,
  models: ModelClient,
): Promise<Candidate[]> {
  const links: { a: number; b: number; wording: number }[] = [];
  const closest = new Rankings(3, (one, other) => one < other).reserve(claims.length);
  const add = (a: number, b: number, wording: number): void => {
    links.push({ a, b, wording });
    closest.offer(a, b, wording);
    closest.offer(b, a, wording);
  };
  words.update(claims).eachLink(add, { least: LEAST.wording });
  const vectors = claims.length <= MOST_EMBEDDED ? await models.embed(claims.map(({ said }) => said)) : undefined;
  if (vectors) {
    const positions = new Map(claims.map((claim, at) => [claim, at]));
    const at = (claim: Claim): number => positions.get(claim) ?? 0;
    const known = new Set(links.map(({ a, b }) => `${a} ${b}`));
    meanings
      .update(claims, (claim) => (isLatin(claim.said) ? vectors[at(claim)] : undefined))
      .eachPair((x, y, meaning) => {
        const [a, b] = [Math.min(at(x), at(y)), Math.max(at(x), at(y))];
        if (meaning < LEAST.meaning || known.has(`${a} ${b}`)) return;
        known.add(`${a} ${b}`);
        add(a, b, cosine(words.vectorOf(x), words.vectorOf(y)));
      });
  }
  // The mean of two others, so that one more copy of a rule does not hide the pair.
  const crowdAround = (claim: number, partner: number): number => {
    let [sum, count] = [0, 0];
    for (let place = closest.start(claim); place < closest.end(claim) && count < 2; place++) {
      if (closest.others[place] === partner) continue;
      sum += closest.scores[place] as number;
      count++;
    }
    return (sum + (2 - count) * LEAST.wording) / 2;
  };
  const candidates: Candidate[] = [];
  for (const { a, b, wording } of links) {
    const [x, y] = [claims[a] as Claim, claims[b] as Claim];
    const crowd = (crowdAround(a, b) + crowdAround(b, a)) / 2;
    if (x.said !== y.said) candidates.push({ claims: x.said < y.said ? [x, y] : [y, x], wording, crowd });
  }
  return candidates;
}
