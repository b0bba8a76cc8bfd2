import { expect, test } from "vitest";
import { TermIndex } from "./term-index.ts";

interface Doc {
  rank: number;
  terms: string[];
}

function pairsIn(index: TermIndex<Doc>): string[] {
  const pairs: string[] = [];
  index.eachPair((a, b, similarity) => pairs.push(`${a.rank} ${b.rank} ${similarity}`));
  return pairs;
}

// Long documents run into the limit on what one search reads.
test.each([
  { terms: 4, words: 400, rounds: 60 },
  { terms: 200, words: 4000, rounds: 15 },
])(
  "after any edits to texts of $terms terms, an index answers as a new one does",
  { timeout: 60_000 },
  ({ terms, words, rounds }) => {
    let seed = 7;
    const random = (): number => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed / 2_147_483_647;
    };
    const doc = (): Doc => ({
      rank: random(),
      terms: Array.from({ length: 1 + terms * random() }, () => `t${Math.floor(words * random() ** 3)}`),
    });
    const newIndex = (): TermIndex<Doc> =>
      new TermIndex<Doc>({ termsOf: ({ terms }) => terms, neighbours: 3, ownerOf: (each) => each });
    const kept = newIndex();
    let docs = Array.from({ length: 400 }, doc);
    for (let round = 0; round < rounds; round++) {
      const added = Array.from({ length: 4 * random() }, doc);
      docs = [...docs.filter(() => random() > 0.002), ...added].sort((a, b) => a.rank - b.rank);
      expect(pairsIn(kept.update(docs)).join()).toBe(pairsIn(newIndex().update(docs)).join());
    }
  },
);
