import { expect, test } from "vitest";
import { dropDependents, type Finding, isNamed, numbersOf, tally } from "./finding.ts";

const finding = (number: number, needs: Finding[] = []) => ({ number, needs, ties: [] }) as unknown as Finding;

test("dropping a finding drops what needs it or is tied to it, however indirectly", () => {
  const first = finding(1);
  const [second, tied, apart] = [finding(2, [first]), finding(3), finding(4)];
  tied.ties.push(second);
  const reasons = new Map([[first, "you left it out"]]);
  dropDependents([first, second, tied, apart], reasons);
  expect(numbersOf([...reasons.keys()])).toEqual([1, 2, 3]);
  expect(reasons.get(tied)).toBe("it needs finding 2");
});

test("a finding is named by its number, or by at least seven characters of its id", () => {
  const meant = ["12", "1", "abcdef0", "abcdef"].map((name) => isNamed(name, { number: 12, id: "abcdef0123" }));
  expect(meant).toEqual([true, false, true, false]);
});

test("a tally counts by kind, in the order of a review", () => {
  expect(tally([{ kind: "tension" }, { kind: "fix" }, { kind: "fix" }])).toBe("2 fixes, 1 conflict");
  expect(tally([])).toBe("no findings");
});
