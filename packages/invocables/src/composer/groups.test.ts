import { expect, it } from "vitest";
import { denseGroups, tiesOf } from "./groups.ts";

function groupsIn(ties: string, seeds = ties): string[] {
  const pairs = (text: string) => text.split(" ").map(([a = "", b = ""]) => [a, b] as const);
  return denseGroups(tiesOf(pairs(ties)), pairs(seeds), ties.replaceAll(" ", "")).map((group) => group.join(""));
}

it("finds dense groups, and keeps two apart that one tie joins", () => {
  expect(groupsIn("ab ac ad bc bd cd dx xy xz yz zq")).toEqual(["abcd", "xyz"]);
});

it.for([
  ["a chain", "ab bc cd de"],
  ["a star", "ab ac ad ae"],
  ["a ring", "ab bc cd da"],
])("makes no whole of %s", ([, ties = ""]) => {
  expect(groupsIn(ties)).toEqual([]);
});

it("grows only from a binding", () => {
  expect(groupsIn("ab bc ca xy yz zx", "xy")).toEqual(["xyz"]);
});
