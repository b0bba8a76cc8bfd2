import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import { compareText, LAYERS, memo, THINKING_FIELD, WHOLE } from "@fieldwork/core";
import { colourOfType } from "../colours.ts";

export interface GraphNode {
  id: string;
  title: string;
  type: string;
  /** The scope by which it is grouped within its type's cluster. */
  group: string;
  colour: string;
  role: "note" | "folder" | "whole";
  proposed: boolean;
  /** How many chunks are folded into it. */
  folded: number;
  /** It is an end of a tension, or holds one that is folded away. */
  tense: boolean;
  degree: number;
}

export interface GraphEdge {
  from: string;
  to: string;
  /** `member` joins a whole or a thinking field, and `instance` any other scope. */
  kind: "tension" | "relates" | "member" | "instance";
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
  of: Map<string, { type: string; group: string }>;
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
    const [type = dot.id, second = ""] = scopes;
    const last = scopes.at(-1) ?? "";
    of.set(dot.id, { type, group: rank(last) === RANK.whole ? last : second });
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

/** `shown` limits the chunks. A folded whole takes over its members' edges. */
export function buildGraph(
  dots: Dots,
  chunkTypes: ChunkTypes,
  folded: ReadonlySet<string>,
  shown?: ReadonlySet<string>,
): GraphModel {
  const into = foldedInto(dots, folded);
  const nodes = new Map<string, GraphNode>();
  const visible = [...dots.values()].filter(({ id }) => shown?.has(id) ?? true);
  for (const { id } of visible) {
    const dot = dots.get(into.get(id) ?? id);
    const { type = "", group = "" } = chunkTypes.of.get(dot?.id ?? "") ?? {};
    if (!dot) continue;
    const node = nodes.get(dot.id) ?? {
      id: dot.id,
      title: dot.folder ? dot.id : dot.title,
      type,
      group,
      colour: chunkTypes.colours.get(type) ?? colourOfType(type),
      role: isWhole(dot) ? "whole" : dot.folder ? "folder" : "note",
      proposed: dot.proposed === true,
      folded: 0,
      tense: false,
      degree: 0,
    };
    if (dot.id !== id) node.folded++;
    nodes.set(dot.id, node);
  }
  const edges: GraphEdge[] = [];
  const joined = new Set<string>();
  const join = (from: GraphNode, scope: string, kind: GraphEdge["kind"]): void => {
    const to = nodes.get(into.get(scope) ?? scope);
    if (kind === "tension") for (const end of [from, to]) if (end) end.tense = true;
    if (!to || to === from) return;
    if (kind !== "instance" || from.folded > 0) {
      const key = JSON.stringify([kind, ...[from.id, to.id].sort()]);
      if (joined.has(key)) return;
      joined.add(key);
    }
    if (kind !== "instance") for (const end of [from, to]) end.degree++;
    edges.push({ from: from.id, to: to.id, kind });
  };
  for (const { id, home, ties } of visible) {
    const from = nodes.get(into.get(id) ?? id);
    if (!from) continue;
    if (home !== undefined) join(from, home, "instance");
    for (const { scope, type, kind } of ties) {
      if (type === "relates") join(from, scope, kind === "tension" ? kind : type);
      else join(from, scope, nodes.get(scope)?.role === "whole" || kind === "thought" ? "member" : type);
    }
  }
  return { nodes, edges };
}
