import { WHOLE } from "@fieldwork/core";
import { expect, it } from "vitest";
import { CELL, layOut } from "./layout.ts";
import { buildGraph, chunkTypesOf, type Dots } from "./model.ts";

const within = (scope: string) => ({ scope, type: "instance" as const });
const against = (scope: string) => ({ scope, type: "relates" as const, kind: "tension" });

function graphOf(ties: Record<string, ReturnType<typeof within | typeof against>[]>, ...folded: string[]) {
  const dots: Dots = new Map(Object.entries(ties).map(([id, own]) => [id, { id, title: id, ties: own }]));
  return buildGraph(dots, chunkTypesOf(dots), new Set(folded));
}

it("draws one edge for a tension that both ends declare", () => {
  expect(graphOf({ a: [against("b")], b: [against("a")] }).edges).toEqual([
    { from: "a", to: "b", kind: "tension", count: 2 },
  ]);
});

it("gives a folded whole its members' edges and tensions", () => {
  const { nodes, edges } = graphOf(
    { w: [within(WHOLE)], a: [within("w"), against("c")], b: [within("w")], c: [] },
    "w",
  );
  expect([...nodes.keys()]).toEqual(["w", "c"]);
  expect(nodes.get("w")).toMatchObject({ role: "whole", folded: 2, tense: true });
  expect(edges).toEqual([{ from: "w", to: "c", kind: "tension", count: 1 }]);
});

it("still shows folded wholes that contain each other", () => {
  const ties = { v: [within(WHOLE), within("w")], w: [within(WHOLE), within("v")] };
  expect(graphOf(ties, "v", "w").nodes.size).toBeGreaterThan(0);
});

const chain = (length: number) =>
  graphOf(Object.fromEntries(Array.from({ length }, (_, at) => [`n${at}`, [against(`n${at + 1}`)]])));

it.each([
  [1, 100],
  [7, 900],
  [36, 760],
  [90, 380],
])("gives each of %i nodes room for its label in a stage %i wide", (count, width) => {
  const { points, height } = layOut(chain(count), { width, height: 600 });
  const places = [...points.values()];
  const overlapping = places.filter((a) =>
    places.some((b) => a !== b && Math.abs(a.x - b.x) < CELL.width - 1 && Math.abs(a.y - b.y) < CELL.height - 1),
  );
  expect([new Set(places).size, overlapping]).toEqual([count, []]);
  expect(places.filter(({ x, y }) => x < 0 || x > width || y < 0 || y > height)).toEqual([]);
});

it("moves no node to make room for one more", () => {
  const stage = { width: 900, height: 600 };
  const before = layOut(chain(30), stage);
  expect([...layOut(chain(31), stage, before).points]).toEqual(expect.arrayContaining([...before.points]));
});
