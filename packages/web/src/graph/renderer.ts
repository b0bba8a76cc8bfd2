import Graph from "graphology";
import Sigma from "sigma";
import { NodePointProgram } from "sigma/rendering";
import { TENSION } from "../colours.ts";
import { drawOverlay, drawUnderlay, type GraphFrame } from "./annotations.ts";
import { type GraphLayout, layOut, type Point } from "./layout.ts";
import type { GraphEdge, GraphModel, GraphNode } from "./model.ts";
import { type Palette, paletteOf } from "./palette.ts";

export interface Emphasis {
  chosen?: string;
  /** Everything else is dimmed. */
  lit?: ReadonlySet<string>;
}

const FRESH_MS = 2500;
const MOST_FRESH = 30;
/** A packed field draws its tensions and the chosen chunk's lines, and the others only while they are few. */
const MOST_LINES = 2000;

type SigmaNode = Point & { size: number; color: string };

/** Sigma keeps its nodes in plain objects, where an id such as `constructor` would be taken already. */
const keyOf = (id: string): string => `#${id}`;

const SPREAD = {
  defaultNodeType: "circle",
  itemSizesReference: "screen",
  zoomToSizeRatioFunction: (ratio: number) => ratio ** 0.3,
  stagePadding: 64,
} as const;

/** Without a graphics card, thousands of points are drawn several times as fast as circles. */
const PACKED = {
  defaultNodeType: "point",
  itemSizesReference: "positions",
  zoomToSizeRatioFunction: (ratio: number) => ratio ** 0.6,
  stagePadding: 44,
} as const;

/** Draws a graph with WebGL. It throws where the browser has no WebGL. */
export class GraphRenderer {
  readonly #sigma: Sigma<SigmaNode>;
  #isPacked: boolean | undefined;
  #nodes: ReadonlyMap<string, SigmaNode> = new Map();
  readonly #fresh = new Set<string>();
  #model: GraphModel = { nodes: new Map(), edges: [] };
  #layout: GraphLayout = { points: new Map() };
  #emphasis: Emphasis = {};
  #lit: ReadonlySet<string> | undefined;
  #hovered: string | undefined;
  #palette: Palette;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #layers: [HTMLCanvasElement, typeof drawOverlay][];

  constructor(
    private readonly container: HTMLElement,
    /** Given undefined for a click on the background. */
    onChoose: (id: string | undefined) => void,
  ) {
    this.#palette = paletteOf(container);
    const sigma = new Sigma<SigmaNode>(new Graph<SigmaNode>({ multi: true }), container, {
      renderLabels: false,
      nodeProgramClasses: { point: NodePointProgram },
      defaultDrawNodeHover: () => undefined,
      allowInvalidContainer: true,
      enableCameraRotation: false,
      minEdgeThickness: 1.7,
      minCameraRatio: 0.02,
      maxCameraRatio: 3,
    });
    this.#sigma = sigma;
    this.#layers = [
      [sigma.createCanvas("ground", { beforeLayer: "edges" }), drawUnderlay],
      [sigma.createCanvas("over", { beforeLayer: "mouse" }), drawOverlay],
    ];
    const hover = (id: string | undefined): void => {
      this.#hovered = id;
      container.style.cursor = id === undefined ? "" : "pointer";
      this.#annotate();
    };
    sigma.on("afterRender", () => this.#annotate());
    sigma.on("enterNode", ({ node }) => hover(node.slice(1))).on("leaveNode", () => hover(undefined));
    sigma.on("clickNode", ({ node }) => onChoose(node.slice(1)));
    sigma.on("clickStage", () => onChoose(undefined));
  }

  show(model: GraphModel, emphasis: Emphasis): void {
    this.#palette = paletteOf(this.container);
    if (model !== this.#model) this.#arrange(model);
    if (emphasis.chosen !== this.#emphasis.chosen) this.#sigma.once("afterRender", () => this.#reveal());
    this.#emphasis = emphasis;
    const { chosen, lit } = emphasis;
    const touching = model.edges.filter(({ from, to }) => from === chosen || to === chosen);
    const near =
      model.nodes.has(chosen ?? "") && new Set([chosen ?? "", ...touching.flatMap(({ from, to }) => [from, to])]);
    this.#lit = lit ?? (near || undefined);
    this.#paint(new Set(touching.length > MOST_LINES ? [] : touching));
  }

  resize(): void {
    const { width, height } = this.#sigma.getDimensions();
    if (width !== this.container.offsetWidth || height !== this.container.offsetHeight) this.#sigma.scheduleRefresh();
  }

  zoom(factor: number): void {
    const camera = this.#sigma.getCamera();
    const ratio = camera.getBoundedRatio(camera.ratio / factor);
    camera.setState({ ...(factor > 1 && this.#chosenPlace()), ratio });
  }

  pan(right: number, up: number): void {
    const camera = this.#sigma.getCamera();
    camera.setState({ x: camera.x + 0.1 * right * camera.ratio, y: camera.y + 0.1 * up * camera.ratio });
  }

  fit(): void {
    this.#sigma.getCamera().setState({ x: 0.5, y: 0.5, ratio: 1 });
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#sigma.kill();
  }

  /** Where the camera would stand to have the chosen chunk in the middle. */
  #chosenPlace(): Point | undefined {
    const data = this.#sigma.getNodeDisplayData(keyOf(this.#emphasis.chosen ?? ""));
    return data && { x: data.x, y: data.y };
  }

  #reveal(): void {
    const place = this.#chosenPlace();
    const { x = 0, y = 0 } = place ? this.#sigma.framedGraphToViewport(place) : {};
    const { width, height } = this.#sigma.getDimensions();
    if (place && (x < 0 || y < 0 || x > width || y > height)) this.#sigma.getCamera().setState(place);
  }

  #arrange(model: GraphModel): void {
    const old = this.#model.nodes;
    const fresh = old.size === 0 ? [] : [...model.nodes.keys()].filter((id) => !old.has(id));
    if (fresh.length <= MOST_FRESH) for (const id of fresh) this.#fresh.add(id);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#fresh.clear();
      this.#annotate();
    }, FRESH_MS);
    const { clientWidth, clientHeight } = this.container;
    this.#layout = layOut(model, this.#layout, Math.max(0.5, Math.min(1.8, clientWidth / (clientHeight || 1))));
    if (Math.abs(model.nodes.size - old.size) > 0.2 * old.size) this.fit();
    this.#model = model;
  }

  #sizeOf({ role, degree, folded }: GraphNode): number {
    if (this.#layout.clusters) return 0.5;
    const scale = Math.min(1, Math.max(0.55, Math.sqrt(70 / this.#model.nodes.size)));
    if (folded > 0) return 11 + Math.min(8, Math.sqrt(folded));
    return scale * (role === "folder" ? 4 : (role === "whole" ? 8 : 5.5) + Math.min(4, 1.1 * Math.sqrt(degree)));
  }

  /** A search nearly hides the nodes that it did not find. Choosing a chunk only dims those that it does not touch. */
  get #faintness(): number {
    return this.#emphasis.lit ? 0.22 : 0.75;
  }

  #isLit = (id: string): boolean => this.#lit?.has(id) ?? true;

  #paint(touching: ReadonlySet<GraphEdge>): void {
    const { edges } = this.#model;
    const { points, clusters } = this.#layout;
    const { tint, text } = this.#palette;
    const sigma = this.#sigma;
    if (this.#isPacked !== Boolean(clusters)) {
      this.#isPacked = Boolean(clusters);
      this.#nodes = new Map();
      sigma.getGraph().clear();
      sigma.setSettings(clusters ? PACKED : SPREAD);
    }
    const nodes = new Map<string, SigmaNode>();
    for (const node of this.#model.nodes.values()) {
      const { x = 0, y = 0 } = points.get(node.id) ?? {};
      const color = this.#isLit(node.id) ? node.colour : tint(node.colour, this.#faintness);
      nodes.set(node.id, { x, y, size: this.#sizeOf(node), color });
    }
    const graph = this.#graphWith(nodes);
    const isCrowded = clusters && edges.filter(({ kind }) => kind === "relates").length > MOST_LINES;
    const unit = clusters ? 0.12 : 1;
    for (const line of edges) {
      const { from, to, kind } = line;
      if (clusters && kind !== "tension" && !touching.has(line) && (isCrowded || kind !== "relates")) continue;
      const colour =
        kind === "tension" ? TENSION : kind === "member" ? (this.#model.nodes.get(to)?.colour ?? text) : text;
      const strength = { tension: 1, member: 0.6, relates: clusters ? 0.17 : 0.36, instance: 0.06 }[kind];
      const isLit = this.#isLit(from) && this.#isLit(to);
      const color = tint(
        colour,
        Math.min(1, strength * (touching.has(line) ? (clusters ? 4 : 2) : isLit ? 1 : this.#faintness)),
      );
      graph.addEdge(keyOf(from), keyOf(to), {
        color,
        size: unit * (kind === "tension" ? 3.6 : kind === "instance" ? 1.7 : 2.4),
      });
    }
    if (graph === sigma.getGraph()) sigma.scheduleRefresh({ partialGraph: {} });
    else sigma.setGraph(graph);
  }

  /** A graph of these nodes and no edges. After a small change it is the one on show, which spares rebuilding it. */
  #graphWith(nodes: ReadonlyMap<string, SigmaNode>): Graph<SigmaNode> {
    const shown = this.#sigma.getGraph();
    const differing = [...nodes].filter(([id, { x, y, size, color }]) => {
      const old = this.#nodes.get(id);
      return old?.x !== x || old.y !== y || old.size !== size || old.color !== color;
    });
    const gone = [...this.#nodes.keys()].filter((id) => !nodes.has(id));
    this.#nodes = nodes;
    const isSmall = differing.length + gone.length < nodes.size / 50;
    const graph = isSmall ? shown : new Graph<SigmaNode>({ multi: true });
    if (graph.size > 0) graph.clearEdges();
    for (const id of isSmall ? gone : []) graph.dropNode(keyOf(id));
    for (const [id, node] of isSmall ? differing : nodes) graph.mergeNode(keyOf(id), node);
    return graph;
  }

  #annotate(): void {
    const sigma = this.#sigma;
    const stage = sigma.getDimensions();
    const frame: GraphFrame = {
      model: this.#model,
      layout: this.#layout,
      palette: this.#palette,
      stage,
      picked: [this.#emphasis.chosen ?? [], this.#hovered ?? []].flat(),
      fresh: this.#fresh,
      isLit: this.#isLit,
      faintness: this.#faintness,
      toScreen: (point) => sigma.graphToViewport(point),
      radiusOf: (node) => sigma.scaleSize(this.#sizeOf(node)),
    };
    for (const [canvas, draw] of this.#layers) {
      // Setting its size also clears it.
      Object.assign(canvas, { width: stage.width * devicePixelRatio, height: stage.height * devicePixelRatio });
      Object.assign(canvas.style, { width: `${stage.width}px`, height: `${stage.height}px` });
      const context = canvas.getContext("2d", { willReadFrequently: true });
      context?.scale(devicePixelRatio, devicePixelRatio);
      if (context) draw(context, frame);
    }
    this.container.dataset.drawn = String(this.#model.nodes.size);
  }
}
