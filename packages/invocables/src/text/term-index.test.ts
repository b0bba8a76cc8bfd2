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

test("after any edits, an index answers exactly as a new one does", () => {
  let seed = 7;
  const random = (): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const doc = (): Doc => ({
    rank: random(),
    terms: Array.from({ length: 1 + 4 * random() }, () => `t${Math.floor(400 * random() ** 3)}`),
  });
  const newIndex = (): TermIndex<Doc> =>
    new TermIndex<Doc>({ termsOf: ({ terms }) => terms, neighbours: 3, ownerOf: (each) => each });
  const kept = newIndex();
  let docs = Array.from({ length: 400 }, doc);
  for (let round = 0; round < 60; round++) {
    const added = Array.from({ length: 4 * random() }, doc);
    docs = [...docs.filter(() => random() > 0.002), ...added].sort((a, b) => a.rank - b.rank);
    expect(pairsIn(kept.update(docs)).join()).toBe(pairsIn(newIndex().update(docs)).join());
  }
}, 60_000);
