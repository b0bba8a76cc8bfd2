import { expect, it } from "vitest";
import { dueFor, groupGraduates, outcomeOf, trackRecordOf } from "./record.ts";

const outcomes = (good: number, bad: number) =>
  Array.from({ length: good + bad }, (_, at) => ({ good: at < good, by: "person" as const }));

it("gives Wilson's interval", () => {
  // scipy.stats.binomtest(7, 10).proportion_ci(0.9, "wilson")
  expect(trackRecordOf(outcomes(7, 3)).interval).toEqual([0.442, 0.873]);
});

it.each([
  [4, 0, undefined],
  [5, 0, "graduation"],
  [7, 1, undefined],
  [8, 1, "graduation"],
  [50, 50, undefined],
  [0, 2, undefined],
  [0, 3, "retirement"],
  [1, 6, "retirement"],
])("%i successes and %i failures call for %s", (good, bad, due) => {
  expect(dueFor(trackRecordOf([...outcomes(good, bad), undefined]))).toBe(due);
});

it("lets no failing member ride on its group", () => {
  expect(groupGraduates([outcomes(30, 0), outcomes(1, 0)])).toBe(true);
  expect(groupGraduates([outcomes(30, 0), outcomes(0, 1)])).toBe(false);
});

it("ignores the executor's word even when the ledger has it, and lets no reviewer vote twice", () => {
  const by = (...judgements: [string, boolean][]) =>
    outcomeOf({ agent: "own", judgements: judgements.map(([agent, good]) => ({ agent, good })) });
  expect(by(["own", true])).toBeUndefined();
  expect(by(["a", true], ["a", true], ["b", false])).toBeUndefined();
  expect(by(["a", true], ["a", false])).toEqual({ good: false, by: "agents" });
});
