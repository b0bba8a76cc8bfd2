import { expect, test } from "vitest";
import { truncate } from "./tokens.ts";

test.each([
  { lengths: [20], kept: [9] },
  { lengths: [3, 4], kept: [3, 4] },
  { lengths: [20, 2], kept: [7, 2] },
  { lengths: [0, 20], kept: [0, 9] },
  { lengths: [30, 20], kept: [5, 4] },
  { lengths: [20, 20], kept: [4, 5] },
])("nine tokens are shared between $lengths as $kept", ({ lengths, kept }) => {
  const texts = lengths.map((length) => Array.from({ length }, (_, index) => index));
  expect(truncate(texts, 9).map((ids) => ids.length)).toEqual(kept);
});
