import { expect, test } from "vitest";
import { rangeEnds } from "./range.ts";

test("a range has two ends, and a missing one is HEAD", () => {
  expect(["main..topic", "main...", "..topic"].map(rangeEnds)).toEqual([
    ["main", "topic"],
    ["main", "HEAD"],
    ["HEAD", "topic"],
  ]);
});

test.each(["main", "a..b..c"])("%s is no range", (typed) => {
  expect(() => rangeEnds(typed)).toThrow("is no range");
});
