import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import { compareText, DRIFT, LAYERS, lastSegment, memo, THINKING_FIELD, WHOLE } from "@fieldwork/core";
import { colourOfType } from "../colours.ts";

export interface GraphNode {
  id: string;
  title: string;
  colour: string;
  role: "note" | "folder" | "whole";
  proposed: boolean;
  /** How many chunks are folded into it. */
  folded: number;
  /** It is an end of a tension or has a marked stale line, or holds such a chunk. */
  tense: boolean;
  degree: number;
}

export interface GraphEdge {
  from: string;
  to: string;
  /** `member` joins a whole or a thinking field, and `instance` any other scope. */
  kind: "tension" | "relates" | "member" | "instance";
  /** How many placements it stands for. */
  count: number;
}

/** The nodes and edges that are drawn for a field. */
export interface GraphModel {
  nodes: Map<string, GraphNode>;
  edges: GraphEdge[];
}

export type Dots = ReadonlyMap<string, ChunkNode>;

export const isWhole = (dot: ChunkNode | undefined): boolean =>
  dot?.ties.some(({ scope, type }) => scope === WHOLE && type === "instance") === true;

/** From the kind of scope that says most about a member to the kind that says least. */
const RANK = { builtIn: 0, own: 1, layer: 2, container: 3, whole: 4 };

function rankOf(scope: string, dot: ChunkNode | undefined): number {
  if (scope.startsWith("core/")) return LAYERS.includes(scope) ? RANK.layer : RANK.builtIn;
  if (isWhole(dot)) return RANK.whole;
  return !dot || dot.folder || dot.ties.some((tie) => tie.scope === THINKING_FIELD) ? RANK.container : RANK.own;
}

export interface ChunkTypes {
  of: Map<string, string>;
  colours: Map<string, string>;
}

/** Each chunk's type and each type's colour. They come from the whole field, so that narrowing it changes no colour. */
export function chunkTypesOf(dots: Dots): ChunkTypes {
  const of: ChunkTypes["of"] = new Map();
  const sizes = new Map<string, number>();
  const ranks = new Map<string, number>();
  const rank = (scope: string): number => memo(ranks, scope, () => rankOf(scope, dots.get(scope)));
  for (const dot of dots.values()) {
    const scopes: string[] = [];
    for (const { type, scope } of dot.ties) if (type === "instance") scopes.push(scope);
    if (dot.home !== undefined && !dot.folder) scopes.push(dot.home);
    scopes.sort((a, b) => rank(a) - rank(b));
    const [type = dot.id] = scopes;
    of.set(dot.id, type);
    sizes.set(type, (sizes.get(type) ?? 0) + 1);
  }
  // By order of magnitude, so that one more note does not make two types trade colours.
  const size = (type: string): number => String(sizes.get(type)).length;
  const ranked = [...sizes.keys()].sort(
    (a, b) => Number(a.startsWith("core/")) - Number(b.startsWith("core/")) || size(b) - size(a) || compareText(a, b),
  );
  return { of, colours: new Map(ranked.map((type, at) => [type, colourOfType(type, at)])) };
}

/** For each chunk inside a folded whole, the outermost such whole. */
function foldedInto(dots: Dots, folded: ReadonlySet<string>): Map<string, string> {
  const into = new Map<string, string>();
  if (folded.size === 0) return into;
  for (const { id } of dots.values()) {
    const above = new Set([id]);
    for (const next of above)
      for (const { scope, type } of dots.get(next)?.ties ?? [])
        if (type === "instance" && isWhole(dots.get(scope))) above.add(scope);
    const whole = [...above].findLast((scope) => folded.has(scope));
    if (whole !== undefined && whole !== id) into.set(id, whole);
  }
  // Wholes that lie in each other would otherwise all vanish.
  for (const [id, whole] of into) if (into.has(whole)) into.delete(id);
  return into;
}

export const colourOf = ({ of, colours }: ChunkTypes, id: string): string =>
  colours.get(of.get(id) ?? "") ?? colourOfType("");

/** `shown` limits the chunks. A folded whole takes over its members' edges. */
export function buildGraph(
  dots: Dots,
  chunkTypes: ChunkTypes,
  folded: ReadonlySet<string>,
  shown?: ReadonlySet<string>,
): GraphModel {
  const into = foldedInto(dots, folded);
  const visible = [...dots.values()].filter(({ id }) => shown?.has(id) ?? true);
  const nodes = new Map<string, GraphNode>();
  for (const { id } of visible) {
    const dot = dots.get(into.get(id) ?? id);
    if (!dot) continue;
    const node = memo(
      nodes,
      dot.id,
      (): GraphNode => ({
        id: dot.id,
        title: dot.folder ? lastSegment(dot.id) : dot.title,
        colour: colourOf(chunkTypes, dot.id),
        role: isWhole(dot) ? "whole" : dot.folder ? "folder" : "note",
        proposed: dot.proposed === true,
        folded: 0,
        tense: false,
        degree: 0,
      }),
    );
    if (dot.id !== id) node.folded++;
  }
  const edges: GraphEdge[] = [];
  for (const { id, home, ties } of visible) {
    if (home !== undefined) edges.push({ from: id, to: home, kind: "instance", count: 1 });
    for (const { scope, type, kind } of ties) {
      const isMember = nodes.get(scope)?.role === "whole" || kind === "thought";
      const drawn =
        kind === "tension" || kind === DRIFT ? "tension" : type === "instance" && isMember ? "member" : type;
      edges.push({ from: id, to: scope, kind: drawn, count: 1 });
    }
  }
  return joined(nodes, edges, (id) => into.get(id) ?? id);
}

/** The graph of these nodes, in which each takes over the edges of the chunks that it stands for. */
export function joined(
  members: ReadonlyMap<string, GraphNode>,
  edges: readonly GraphEdge[],
  nodeFor: (id: string) => string,
): GraphModel {
  const nodes = new Map([...members].map(([id, node]) => [id, { ...node, degree: 0 }]));
  const merged = new Map<string, GraphEdge>();
  for (const { kind, count, ...ends } of edges) {
    const [from, to] = [nodes.get(nodeFor(ends.from)), nodes.get(nodeFor(ends.to))];
    if (kind === "tension") for (const end of [from, to]) if (end) end.tense = true;
    if (!from || !to || from === to) continue;
    const key = [kind, ...[from.id, to.id].sort()].join("\0");
    if (kind !== "instance" && !merged.has(key)) for (const end of [from, to]) end.degree++;
    memo(merged, key, () => ({ from: from.id, to: to.id, kind, count: 0 })).count += count;
  }
  return { nodes, edges: [...merged.values()] };
}
