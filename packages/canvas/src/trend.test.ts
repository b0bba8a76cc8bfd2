import { expect, test } from "vitest";
import { sampled } from "./trend.ts";

const DAY = 86_400;
const history = (days: number) =>
  Array.from({ length: days }, (_, age) => ({ commit: `c${days - age}`, time: 1_700_000_000 + (days - age) * DAY }));
const chosen = (days: number) => sampled(history(days)).map(({ commit }) => commit);

test("a short history is shown whole, and a long one at up to twenty commits that end with the last", () => {
  expect(chosen(3)).toEqual(["c1", "c2", "c3"]);
  expect(chosen(3000).length).toBeGreaterThanOrEqual(10);
  expect(chosen(3000).length).toBeLessThanOrEqual(20);
  expect(chosen(3000).at(-1)).toBe("c3000");
});

test("a new commit leaves the earlier choices as they are, so that none is searched twice", () => {
  expect(chosen(3001).slice(0, -1)).toEqual(chosen(3000).slice(0, -1));
});

test("commits whose clocks disagree still give few, in order", () => {
  const times = sampled(history(500).map((each, at) => (at % 3 ? each : { ...each, time: each.time + 90 * DAY }))).map(
    ({ time }) => time,
  );
  expect([times.length <= 20, times]).toEqual([true, times.toSorted((a, b) => a - b)]);
});
