import { expect, it } from "vitest";
import { shuffler } from "./chance.ts";
import { kindsAmong } from "./kinds.ts";
import { type NoteLink, rolesAmong } from "./roles.ts";

const VOCABULARIES = ["a b c d e f g h", "i j k l m n o p", "q r s t u v w x y z A B C D"].map((line) =>
  line.split(" "),
);
const links = Array.from({ length: 10 }, (_, at): NoteLink => [at, at + 10]);

/** Thirty notes in three kinds, of which the first links to the second unless the texts are dealt out anew. */
function roles(seed: number, isShuffled: boolean) {
  const shuffled = shuffler(seed);
  const texts = VOCABULARIES.flatMap((words) =>
    Array.from(
      { length: 10 },
      () =>
        new Map(
          shuffled(words)
            .slice(0, 5)
            .map((word) => [word, word]),
        ),
    ),
  );
  return rolesAmong(kindsAmong(isShuffled ? shuffled(texts) : texts), texts.length, links);
}

it("finds the planted role in every field, and none in any shuffle of one", () => {
  const seeds = Array.from({ length: 100 }, (_, at) => 1000 + at);
  expect(seeds.filter((seed) => roles(seed, false).length !== 1)).toEqual([]);
  expect(seeds.filter((seed) => roles(seed, true).length > 0)).toEqual([]);
});
