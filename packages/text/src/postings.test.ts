import { expect, test } from "vitest";
import { Postings } from "./postings.ts";

test("it counts each term in each document, and numbers an empty document too", () => {
  const postings = new Postings();
  for (const terms of [["a", "b", "a"], [], ["a"]]) postings.add(terms);
  expect(postings.holdersOf("a")).toEqual({ documents: [0, 2], counts: [2, 1] });
  expect(postings.holdersOf("c").documents).toEqual([]);
  expect([[...postings.terms], postings.lengths]).toEqual([
    ["a", "b"],
    [3, 0, 1],
  ]);
});
