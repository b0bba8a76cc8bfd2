import { negationOf } from "@fieldwork/text";
import { expect, test } from "vitest";
import type { Adviser } from "../field/adviser.ts";
import type { ModelClient } from "../field/models.ts";
import { judging, NO_MODELS } from "../testing/fields.ts";
import { compare } from "./compare.ts";

test.each([
  ["Guests may take some towels (of any size) in some cases.", "Guests shall not take towels."],
  ["Guests must not take any towel.", "Guests may take some towel."],
  ["All towels shall be counted.", "Towels does not have to be counted."],
  ["Never fold towels.", "You may fold towels."],
  ["No guest may take a towel.", "Some guest may take a towel."],
  ["Towels are white.", undefined],
])("the opposite of “%s”", (rule, negation) => {
  expect(negationOf(rule)).toBe(negation);
});

const BAN =
  "For the whole of a stay, and for whatever reason it is done, taking linen out of the building is against the house rules";

function implyingBan(closeness: number): ModelClient {
  const { judge } = judging((_, b) => (b.includes("shall not") ? "entailment" : "neutral"));
  return { judge, embed: async (texts) => texts.map(() => Float32Array.of(closeness)) };
}

test("a passage goes against a rule if it implies the opposite, in either order, and only on one subject", async () => {
  const rule = "Guests may borrow towels.";
  expect(await compare(BAN, rule, implyingBan(0.7))).toMatchObject({ contradiction: true });
  expect(await compare(rule, BAN, implyingBan(0.7))).toEqual(await compare(BAN, rule, implyingBan(0.7)));
  expect(await compare(BAN, rule, implyingBan(0.3))).toMatchObject({ contradiction: false });
});

test("an exception to a ban counts for a rule that allows it sometimes", async () => {
  const scoreOf = async (ban: string): Promise<number> =>
    (await compare(ban, "Guests may borrow some towels.", implyingBan(0.7))).score;
  expect(await scoreOf(`${BAN}, except for the beach.`)).toBeLessThan(await scoreOf(BAN));
});

test("statements about the past are compared, and a retired one is not", async () => {
  const [a, b] = ["The outage lasted 3 hours.", "The outage lasted 5 hours."];
  expect(await compare(a, b, NO_MODELS)).toMatchObject({ contradiction: true });
  expect(await compare(`Status: superseded\n\n${a}`, b, NO_MODELS)).toMatchObject({ contradiction: false });
});

test("a completion model has the last word only if it gives a reason", async () => {
  const saying =
    (why: string): Adviser =>
    async () => [{ model: "scripted", reply: { why, conflict: true } }];
  const pair = ["We are vegetarians.", "Friday is steak night."] as const;
  expect(await compare(...pair, NO_MODELS, saying("Beef is a kind of meat."))).toEqual({
    contradiction: true,
    score: 0.9,
    why: "Beef is a kind of meat.",
  });
  expect(await compare(...pair, NO_MODELS, saying(""))).toMatchObject({ contradiction: false });
});
