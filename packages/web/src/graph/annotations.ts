import { memo } from "@fieldwork/core";
import { TENSION } from "../colours.ts";
import { scopeName } from "../format.ts";
import { Labels } from "./labels.ts";
import type { GraphLayout, Point } from "./layout.ts";
import type { GraphModel, GraphNode } from "./model.ts";
import type { Palette } from "./palette.ts";

/** One frame of the graph, as the layers below and above its dots need it. */
export interface GraphFrame {
  model: GraphModel;
  layout: GraphLayout;
  palette: Palette;
  stage: { width: number; height: number };
  /** The chunks that are chosen or pointed at. */
  picked: readonly string[];
  /** The chunks that have just been added. */
  fresh: ReadonlySet<string>;
  isLit(id: string): boolean;
  /** The share of its colour that a dimmed node keeps. */
  faintness: number;
  toScreen(point: Point): Point;
  radiusOf(node: GraphNode): number;
}

const MOST_LABELS = 150;
const MOST_RINGS = 1500;
/** In a packed field, a dot gets a label only when it has been zoomed to this radius. */
const LEGIBLE_RADIUS = 9;

function circle(context: CanvasRenderingContext2D, { x, y }: Point, radius: number): CanvasRenderingContext2D {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  return context;
}

function scaleOf({ toScreen }: GraphFrame): number {
  return Math.abs(toScreen({ x: 1, y: 0 }).x - toScreen({ x: 0, y: 0 }).x);
}

/** Draws below the nodes: each type's disc, each whole's body, and the glow of each tension. */
export function drawUnderlay(context: CanvasRenderingContext2D, frame: GraphFrame): void {
  const { model, layout, palette, toScreen, isLit } = frame;
  const scale = scaleOf(frame);
  for (const cluster of layout.clusters ?? []) {
    context.fillStyle = palette.tint(palette.text, 0.04);
    circle(context, toScreen(cluster), cluster.r * scale).fill();
  }
  const trace = (ids: string[], colour: string, width: number): void => {
    const points = ids.flatMap((id) => layout.points.get(id) ?? []).map(toScreen);
    const mean = (axis: keyof Point): number => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    const [centreX, centreY] = [mean("x"), mean("y")];
    const angle = ({ x, y }: Point): number => Math.atan2(y - centreY, x - centreX);
    const tint = palette.tint(colour, 0.16 * (ids.every(isLit) ? 1 : frame.faintness));
    Object.assign(context, { strokeStyle: tint, fillStyle: tint, lineWidth: width, lineJoin: "round" });
    context.beginPath();
    for (const { x, y } of points.sort((a, b) => angle(a) - angle(b))) context.lineTo(x, y);
    context.closePath();
    context.stroke();
    context.fill();
  };
  const wholes = new Map<string, string[]>();
  for (const { from, to, kind } of layout.clusters ? [] : model.edges)
    if (kind === "member") memo(wholes, to, () => [to]).push(from);
  for (const [id, members] of wholes)
    trace(members, model.nodes.get(id)?.colour ?? palette.text, Math.min(52 * scale, 60));
  for (const { from, to, kind } of model.edges) if (kind === "tension") trace([from, to], TENSION, 12);
}

/** Draws above the nodes: rings, the hollow centres of proposals, and labels. */
export function drawOverlay(context: CanvasRenderingContext2D, frame: GraphFrame): void {
  const { model, layout, palette, stage, picked, fresh, toScreen, isLit, radiusOf } = frame;
  const labels = new Labels(context, palette, stage);
  const isDense = layout.clusters !== undefined && 0.4 * scaleOf(frame) < LEGIBLE_RADIUS;
  const seen: { node: GraphNode; at: Point; radius: number }[] = [];
  for (const node of model.nodes.values()) {
    const point = layout.points.get(node.id);
    if (!point || (isDense && !node.tense && !fresh.has(node.id) && !picked.includes(node.id))) continue;
    const at = toScreen(point);
    if (at.x < 0 || at.y < 0 || at.x > stage.width || at.y > stage.height) continue;
    if (seen.push({ node, at, radius: radiusOf(node) }) >= MOST_RINGS) break;
  }
  for (const { node, at, radius } of seen) {
    const ring = (colour: string, gap: number): void => {
      Object.assign(context, { strokeStyle: colour, lineWidth: 2 });
      circle(context, at, radius + gap).stroke();
    };
    context.fillStyle = palette.background;
    if (node.folded > 0) {
      Object.assign(context, { font: `650 11px ${palette.font}`, textAlign: "center", textBaseline: "middle" });
      context.fillText(String(node.folded), at.x, at.y + 0.5);
    } else if (node.proposed && radius > 3) circle(context, at, radius - 2.5).fill();
    if (node.tense) ring(palette.tint(TENSION, isLit(node.id) ? 1 : frame.faintness), 3);
    if (picked.includes(node.id)) ring(palette.text, node.tense ? 6.5 : 3.5);
    else if (fresh.has(node.id)) ring(node.colour, 6.5);
    labels.keepClear(at, radius + 2);
  }
  for (const { from, to, kind } of layout.clusters || model.edges.length > MOST_RINGS ? [] : model.edges) {
    const [start, end] = [from, to].map((id) => layout.points.get(id));
    if (start && end && kind !== "instance") labels.avoid(toScreen(start), toScreen(end));
  }
  const weight = ({ id, tense, role, degree }: GraphNode): number =>
    picked.includes(id) ? 1e6 : (isLit(id) ? 1e4 : 0) + (tense ? 300 : role === "note" ? 0 : 200) + degree;
  const label = ({ node, at, radius }: (typeof seen)[number]): void => {
    const isPicked = picked.includes(node.id);
    const bold = isPicked || node.tense || node.role !== "note";
    const colour = palette.tint(palette.text, !isLit(node.id) && !isPicked ? frame.faintness : bold ? 1 : 0.74);
    labels.write(node.title, at, radius + (node.tense || isPicked ? 4 : 0), { colour, bold, insists: isPicked });
  };
  seen.sort((a, b) => weight(b.node) - weight(a.node));
  if (isDense)
    for (const { type, size, ...centre } of layout.clusters?.slice(0, 40) ?? []) {
      const style = { colour: palette.text, bold: true, insists: false };
      const rim = toScreen({ x: centre.x, y: centre.y + centre.r });
      labels.write(
        `${scopeName(type)} · ${size.toLocaleString("en")}`,
        { x: rim.x, y: rim.y + (centre.r * scaleOf(frame) > 60 ? 4 : -16) },
        0,
        style,
      );
    }
  seen.slice(0, isDense ? 24 : MOST_LABELS).forEach(label);
}
