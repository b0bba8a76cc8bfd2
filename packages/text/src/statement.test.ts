import { expect, test } from "vitest";
import { isSame, quantitiesOf } from "./quantities.ts";
import { statementOf } from "./statement.ts";

test.each([
  ["Services must not log secrets.", "must", "not"],
  ["Guests can’t park here.", "may", "can’t"],
  ["Force pushes are forbidden.", "plain", "forbidden"],
  ["Force pushes are not forbidden.", "plain", undefined],
  ["Never deploy without review.", "plain", undefined],
  ["A review is not required.", "optional", undefined],
  ["Delete files that are not signed.", "plain", undefined],
])("“%s” has the force %s, and the denial %s", (sentence, force, word) => {
  const statement = statementOf(sentence);
  expect([statement.force, statement.denial?.text]).toEqual([force, word]);
});

test("a quantity has its bound, and is compared in its base unit", () => {
  expect(quantitiesOf("Keep it for at least 2 hours.")).toMatchObject([
    { dimension: "time", low: 7200, high: Infinity, text: "at least 2 hours" },
  ]);
  const [year, ...others] = quantitiesOf("for a year, for 12 months or for 30 days");
  expect(others.map((other) => isSame(year, other))).toEqual([true, false]);
});

test("the label of a link or a footnote is no quantity", () => {
  expect(quantitiesOf("Set [the variable][4] within 5 days.[^2]").map(({ text }) => text)).toEqual(["within 5 days"]);
});
