import { compareText, memo } from "@fieldwork/core";
import type { GraphEdge, GraphModel } from "./model.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface GraphLayout {
  /** The middle of each node's cell. */
  points: Map<string, Point>;
  /** More than the stage's, if the nodes need that. */
  height: number;
}

/** The room for a node with its label. The stylesheet keeps each within it. */
export const CELL: Size = { width: 132, height: 90 };
/** A few nodes spread out to cells of at most this many times that size. */
const MOST_STRETCH = 1.7;
/** Spare cells let groups of nodes stand apart. */
const CELLS_A_NODE = 1.5;
const MOST_PASSES = 8;

const PULL: Record<GraphEdge["kind"], number> = { tension: 6, member: 4, relates: 1, instance: 1 };
const PULL_OF_CENTRE = 0.05;

const squared = (a: Point, b: Point): number => (a.x - b.x) ** 2 + (a.y - b.y) ** 2;

/** Rows that are staggered like bricks, with at least `count` cells. */
function cellsFor(count: number, stage: Size): { cells: Point[]; height: number } {
  const room = (stage.width * stage.height) / (CELL.width * CELL.height);
  const stretch = Math.max(1, Math.min(MOST_STRETCH, Math.sqrt(room / (CELLS_A_NODE * count))));
  // Lines in a single column would lie on top of each other.
  const columns = Math.max(stage.width < 2 * CELL.width ? 1 : 2, Math.floor(stage.width / (CELL.width * stretch)));
  const inRow = (row: number): number => Math.max(1, columns - (row % 2));
  const rows = Math.max(
    Math.floor(stage.height / (CELL.height * stretch)),
    Math.ceil((2 * count) / (inRow(0) + inRow(1))),
  );
  const height = Math.max(stage.height, rows * CELL.height);
  const cells = Array.from({ length: rows }, (_, row) =>
    Array.from({ length: inRow(row) }, (_, column) => ({
      x: stage.width / 2 + ((column - (inRow(row) - 1) / 2) * stage.width) / columns,
      y: ((row + 0.5) * height) / rows,
    })),
  );
  return { cells: cells.flat(), height };
}

/**
 * Gives each node a cell of its own, so that no label covers another, and then swaps them until joined nodes lie close.
 * After a small change, the nodes of the `previous` layout stay where they were.
 */
export function layOut({ nodes, edges }: GraphModel, stage: Size, previous?: GraphLayout): GraphLayout {
  const { cells, height } = cellsFor(nodes.size, stage);
  const centre = { x: stage.width / 2, y: height / 2 };
  const ids = [...nodes.values()].sort((a, b) => b.degree - a.degree || compareText(a.id, b.id)).map(({ id }) => id);
  const known = ids.filter((id) => previous?.points.has(id));
  const fixed = new Set(known.length > 0.8 * ids.length ? known : []);
  const points = new Map<string, Point>();
  const holders = new Map<Point, string | undefined>();
  const put = (id: string | undefined, cell: Point): void => {
    holders.set(cell, id);
    if (id !== undefined) points.set(id, cell);
  };
  for (const id of new Set([...fixed, ...ids])) {
    const wanted = (fixed.has(id) && previous?.points.get(id)) || centre;
    const free = cells.filter((cell) => !holders.has(cell));
    put(
      id,
      free.reduce((best, cell) => (squared(cell, wanted) < squared(best, wanted) ? cell : best)),
    );
  }

  const pulls = new Map<string | undefined, { other: string; pull: number }[]>();
  for (const { from, to, kind, count } of edges) {
    const pull = PULL[kind] * Math.sqrt(count);
    memo(pulls, from, () => []).push({ other: to, pull });
    memo(pulls, to, () => []).push({ other: from, pull });
  }
  const strain = (id: string | undefined, cell: Point): number =>
    (pulls.get(id) ?? []).reduce(
      (sum, { other, pull }) => sum + pull * squared(cell, points.get(other) ?? cell),
      id === undefined ? 0 : PULL_OF_CENTRE * squared(cell, centre),
    );
  const swapIfBetter = (id: string, there: Point): boolean => {
    const [here = there, other] = [points.get(id), holders.get(there)];
    if (here === there || (other !== undefined && fixed.has(other))) return false;
    const before = strain(id, here) + strain(other, there);
    put(id, there);
    put(other, here);
    if (strain(id, there) + strain(other, here) < before - 1) return true;
    put(id, here);
    put(other, there);
    return false;
  };
  for (let [pass, hasMoved] = [0, true]; hasMoved && pass < MOST_PASSES; pass++) {
    hasMoved = false;
    for (const id of ids) for (const cell of fixed.has(id) ? [] : cells) hasMoved = swapIfBetter(id, cell) || hasMoved;
  }
  return { points, height };
}
