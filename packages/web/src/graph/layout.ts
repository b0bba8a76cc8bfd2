import { compareText, memo } from "@fieldwork/core";
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { packEnclose, packSiblings } from "d3-hierarchy";
import type { GraphEdge, GraphModel, GraphNode } from "./model.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Cluster extends Point {
  r: number;
  type: string;
  size: number;
}

export interface GraphLayout {
  points: Map<string, Point>;
  /** Present where there are too many chunks for forces, and they are packed by type instead. */
  clusters?: Cluster[];
}

/** Past this many chunks, forces take too long, and nobody could follow the lines. */
const MOST_BY_FORCE = 400;

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

const SPRINGS: Record<GraphEdge["kind"], [length: number, strength: number]> = {
  tension: [110, 0.7],
  member: [65, 0.7],
  relates: [75, 0.5],
  instance: [70, 0.7],
};

/** Starts from where the chunks were, so that a change moves little. `aspect` is the stage's width over its height. */
export function layOut(model: GraphModel, previous: GraphLayout | undefined, aspect: number): GraphLayout {
  if (model.nodes.size > MOST_BY_FORCE) return packedLayout(model);
  const known = previous?.clusters ? undefined : previous?.points;
  const kept = [...model.nodes.keys()].filter((id) => known?.has(id)).length;
  if (kept > 0.8 * model.nodes.size && kept > 0.9 * (known?.size ?? 0))
    return { points: forceLayout(model, aspect, 0, known) };
  // Forces can end in a tangle, so a small graph gets several tries.
  const tries = Array.from({ length: model.nodes.size > 80 ? 1 : 6 }, (_, turn) => forceLayout(model, aspect, turn));
  const ranked = tries.map((points) => ({ points, tangle: tries.length > 1 ? crossings(model, points) : 0 }));
  return ranked.reduce((best, each) => (each.tangle < best.tangle ? each : best));
}

function crossings({ edges }: GraphModel, points: GraphLayout["points"]): number {
  const segments = edges.flatMap(({ from, to, kind }): [Point, Point][] => {
    const [a, b] = [points.get(from), points.get(to)];
    return a && b && kind !== "instance" ? [[a, b]] : [];
  });
  const side = ([a, b]: [Point, Point], { x, y }: Point): number => (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
  const parts = (line: [Point, Point], [a, b]: [Point, Point]): boolean => side(line, a) * side(line, b) < 0;
  return segments.reduce((sum, a) => sum + segments.filter((b) => parts(a, b) && parts(b, a)).length, 0);
}

/** With `known` places it only makes room for what is new. Without, each `turn` starts from another arrangement. */
function forceLayout(
  model: GraphModel,
  aspect: number,
  turn: number,
  known?: GraphLayout["points"],
): GraphLayout["points"] {
  const near = new Map<string, string>();
  const members = new Map<string, number>();
  for (const { from, to, kind } of model.edges) {
    if (kind === "instance") members.set(to, (members.get(to) ?? 0) + 1);
    else near.set(from, to).set(to, from);
  }
  const nodes = [...model.nodes.keys()].sort(compareText).map((id, at) => {
    const beside = known?.get(near.get(id) ?? "");
    const start = known?.get(id) ?? (beside && { x: beside.x + 30 * Math.cos(at), y: beside.y + 30 * Math.sin(at) });
    const [radius, angle] = [10 * Math.sqrt(at + 0.5), at * (GOLDEN_ANGLE + turn)];
    return { id, ...(start ?? { x: radius * Math.cos(angle), y: radius * Math.sin(angle) }) };
  });
  const springs = model.edges.map(({ from, to, kind }) => {
    const [length, strength] = SPRINGS[kind];
    // A small scope holds its members close. A large one would crush them, so it only keeps them in its region.
    const crowd = kind === "instance" ? (members.get(to) ?? 1) ** 0.8 : 1;
    return { source: from, target: to, length, strength: strength / crowd };
  });
  const simulation = forceSimulation(nodes)
    .force(
      "link",
      forceLink<(typeof nodes)[number], (typeof springs)[number]>(springs)
        .id(({ id }) => id)
        .distance(({ length }) => length)
        .strength(({ strength }) => strength),
    )
    .force("x", forceX().strength(0.07 / Math.sqrt(aspect)))
    .force("y", forceY().strength(0.07 * Math.sqrt(aspect)))
    .stop();
  const settle = (alpha: number, ticks: number, charge: number): unknown =>
    simulation
      .force("charge", forceManyBody().strength(-charge))
      .alpha(alpha)
      .alphaDecay(1 - (0.005 / alpha) ** (1 / ticks))
      .tick(ticks);
  const ticks = nodes.length > 150 ? 45 : 100;
  // Until they collide, chunks can pass each other, which untangles their lines.
  if (!known) for (const charge of [60, 380]) settle(1, ticks, charge);
  simulation.force("collide", forceCollide(40));
  settle(0.1, 20, 380);
  return new Map(nodes.map(({ id, x, y }) => [id, { x, y }]));
}

/** The scale at which neighbours in a spiral lie about one unit apart. */
const SPREAD = 0.6;

/** Sizes grow in steps, so that one more chunk rarely moves any other. */
const roomFor = (count: number): number => SPREAD * Math.sqrt(1.2 ** Math.ceil(Math.log(count + 1) / Math.log(1.2)));

/** A disc for each type, which holds a spiral of chunks for each group. */
function packedLayout({ nodes }: GraphModel): GraphLayout {
  const types = new Map<string, Map<string, GraphNode[]>>();
  for (const node of nodes.values())
    memo(
      memo(types, node.type, () => new Map()),
      node.group,
      () => [],
    ).push(node);
  const largestFirst = (a: { r: number; key: string }, b: typeof a): number => b.r - a.r || compareText(a.key, b.key);
  const discs = [...types].map(([key, groups]) => {
    const circles = [...groups].map(([group, members]) => ({ key: group, members, r: roomFor(members.length) + 0.5 }));
    const spirals = packSiblings(circles.sort(largestFirst));
    return { key, spirals, r: packEnclose(spirals).r + 2.5 };
  });
  const points = new Map<string, Point>();
  const clusters = packSiblings(discs.sort(largestFirst)).map(({ key, spirals, x, y, r }) => {
    for (const spiral of spirals)
      for (const [at, { id }] of spiral.members.entries()) {
        const [radius, angle] = [SPREAD * Math.sqrt(at + 0.5), at * GOLDEN_ANGLE];
        points.set(id, { x: x + spiral.x + radius * Math.cos(angle), y: y + spiral.y + radius * Math.sin(angle) });
      }
    return { type: key, x, y, r: r - 1.5, size: spirals.reduce((sum, { members }) => sum + members.length, 0) };
  });
  return { points, clusters };
}
