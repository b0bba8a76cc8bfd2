import fc from "fast-check";
import { expect, test } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { mergeText } from "./merge.ts";

const RUNS = cases(1000);
const text = fc.array(fc.constantFrom("a\n", "b\n", "c\r\n", "\n", "d")).map((lines) => lines.join(""));

test("a change on one side, or the same on both, is the result", () => {
  fc.assert(
    fc.property(text, text, (base, changed) => {
      expect(mergeText(base, changed, base)).toBe(changed);
      expect(mergeText(base, base, changed)).toBe(changed);
      expect(mergeText(base, changed, changed)).toBe(changed);
    }),
    RUNS,
  );
});

test("it does not matter which side is whose, and a winner always settles it", () => {
  fc.assert(
    fc.property(text, text, text, (base, a, b) => {
      expect(mergeText(base, a, b)).toBe(mergeText(base, b, a));
      expect(mergeText(base, a, b, "mine")).toBe(mergeText(base, b, a, "theirs"));
      expect(mergeText(base, a, b, "mine")).toBeDefined();
    }),
    RUNS,
  );
});

test("only a line that both sides changed needs a winner, and the loser keeps its other edits", () => {
  fc.assert(
    fc.property(fc.array(fc.record({ mine: fc.boolean(), theirs: fc.boolean() })), (edits) => {
      const version = (...sides: ("mine" | "theirs")[]): string =>
        edits.map((edit, at) => `key${at}: ${sides.find((side) => edit[side]) ?? "base"}\n`).join("");
      const versions = [version(), version("mine"), version("theirs")] as const;
      const isContested = edits.some(({ mine, theirs }) => mine && theirs);
      expect(mergeText(...versions)).toBe(isContested ? undefined : version("mine", "theirs"));
      expect(mergeText(...versions, "theirs")).toBe(version("theirs", "mine"));
    }),
    RUNS,
  );
});

test("a last line without a line break is not run into the lines added after it", () => {
  expect(mergeText("a\n", "b", "a\nc\n")).toBe("b\nc\n");
});
