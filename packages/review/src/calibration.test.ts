import type { Verdict } from "@fieldwork/ledger/verdicts";
import { expect, test } from "vitest";
import { calibrated } from "./calibration.ts";

const BASE = 0.35;
const times = (count: number, score: number): number[] => Array<number>(count).fill(score);

function verdict(run: string, kept: number[], turnedDown: number[]): Verdict {
  const scores = [...kept, ...turnedDown].map((score, at) => ({ id: `${run}${at}`, kind: "binding", score }));
  const ids = scores.map(({ id }) => id);
  const [accepted, rejected] = [ids.slice(0, kept.length), ids.slice(kept.length)];
  return { verdict: "accepted", run, at: run, reviewed: "", field: "ops", accepted, rejected, scores };
}

const after = (...verdicts: Verdict[]): number => calibrated(verdicts, "ops", "binding", BASE);

test("rejections raise the threshold towards the cut below what was kept, the more so the more there are", () => {
  const [few, many] = [2, 30].map((count) => after(verdict("a", times(5, 0.7), times(count, 0.5))));
  expect(few).toBeGreaterThan(BASE);
  expect(many).toBeGreaterThan(few ?? 1);
  expect(many).toBeLessThan(0.7);
});

test("it stays put with no verdict, with accepts alone, and when more was kept at the same scores", () => {
  expect(after()).toBe(BASE);
  expect(after(verdict("a", times(20, 0.5), []))).toBe(BASE);
  expect(after(verdict("a", times(6, 0.5), times(5, 0.5)))).toBe(BASE);
});

test("later accepts bring it down again, and accepting the same findings after all undoes it", () => {
  const rejection = verdict("a", [], times(10, 0.6));
  expect(after(rejection, verdict("b", times(100, 0.8), []))).toBeLessThan(after(rejection));
  expect(after(rejection, verdict("a", times(10, 0.6), []))).toBe(BASE);
});

test("no number of rejections silences the best findings", () => {
  expect(after(verdict("a", [], times(400, 1)))).toBeLessThan(0.75);
});

test("another field or kind is not affected", () => {
  const verdicts = [verdict("a", [], times(10, 0.6))];
  expect([calibrated(verdicts, "adr", "binding", BASE), calibrated(verdicts, "ops", "tension", BASE)]).toEqual([
    BASE,
    BASE,
  ]);
});
