import { WHOLE } from "@fieldwork/core";
import { expect, it } from "vitest";
import { layOut } from "./layout.ts";
import { buildGraph, chunkTypesOf, type Dots } from "./model.ts";

const within = (scope: string) => ({ scope, type: "instance" as const });
const against = (scope: string) => ({ scope, type: "relates" as const, kind: "tension" });

function graphOf(ties: Record<string, ReturnType<typeof within | typeof against>[]>, ...folded: string[]) {
  const dots: Dots = new Map(Object.entries(ties).map(([id, own]) => [id, { id, title: id, ties: own }]));
  return buildGraph(dots, chunkTypesOf(dots), new Set(folded));
}

it("draws one edge for a tension that both ends declare", () => {
  expect(graphOf({ a: [against("b")], b: [against("a")] }).edges).toEqual([{ from: "a", to: "b", kind: "tension" }]);
});

it("gives a folded whole its members' edges and tensions", () => {
  const { nodes, edges } = graphOf(
    { w: [within(WHOLE)], a: [within("w"), against("c")], b: [within("w")], c: [] },
    "w",
  );
  expect([...nodes.keys()]).toEqual(["w", "c"]);
  expect(nodes.get("w")).toMatchObject({ role: "whole", folded: 2, tense: true });
  expect(edges).toEqual([{ from: "w", to: "c", kind: "tension" }]);
});

it("still shows folded wholes that contain each other", () => {
  const ties = { v: [within(WHOLE), within("w")], w: [within(WHOLE), within("v")] };
  expect(graphOf(ties, "v", "w").nodes.size).toBeGreaterThan(0);
});

it.each([
  [20, undefined],
  [500, 2],
])("gives each of %i nodes its own place, packing only a large graph by type", (count, clusters) => {
  const ties = Array.from({ length: count }, (_, at) => [`n${at}`, [within(`type${at % 2}`)]]);
  const layout = layOut(graphOf(Object.fromEntries(ties)), undefined, 1);
  expect(new Set([...layout.points.values()].map(({ x, y }) => `${x} ${y}`)).size).toBe(count);
  expect(layout.clusters?.length).toBe(clusters);
});
