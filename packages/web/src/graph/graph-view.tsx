import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted } from "../format.ts";
import { type GraphLayout, layOut, type Point, type Size } from "./layout.ts";
import type { GraphEdge, GraphModel, GraphNode } from "./model.ts";

interface Props {
  model: GraphModel;
  onChoose(id: string): void;
}

/** How far a node's dot lies above the middle of its cell. Its label lies below. */
const DOT_RISE = 22;
/** Cells lie in rows, so a straight line would often run through a node that it does not join. */
const BEND = 0.12;

/** Every node is a button with its label. It is for dozens of nodes: more make it scroll. */
export function GraphView({ model, onChoose }: Props): JSX.Element {
  const stage = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  const [pointed, setPointed] = useState<string>();
  useLayoutEffect(() => {
    const element = stage.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => setSize({ width: element.clientWidth, height: element.clientHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const last = useRef<{ size: Size; layout: GraphLayout } | undefined>(undefined);
  const layout = useMemo(() => {
    if (!size?.width) return undefined;
    last.current = { size, layout: layOut(model, size, last.current?.size === size ? last.current.layout : undefined) };
    return last.current.layout;
  }, [model, size]);
  const touches = ({ from, to }: GraphEdge): boolean => from === pointed || to === pointed;
  const near = new Set(model.edges.filter(touches).flatMap(({ from, to }) => [from, to]));
  const isCrowded = model.edges.length > 2 * model.nodes.size;
  return (
    <div ref={stage} class="stage">
      {layout && (
        <nav
          class={isCrowded ? "graph crowded" : "graph"}
          style={{ height: `${layout.height}px` }}
          aria-label={`Graph of ${counted(model.nodes.size, "node")}`}
          data-drawn={model.nodes.size}
        >
          <svg aria-hidden="true">
            {model.edges.map((edge) => (
              <path
                key={`${edge.kind} ${edge.from} ${edge.to}`}
                class={`${edge.kind}${touches(edge) ? " lit" : ""}`}
                d={curve(layout.points.get(edge.from), layout.points.get(edge.to))}
                style={{ "--weight": 1 + Math.log10(edge.count), "--colour": model.nodes.get(edge.to)?.colour }}
              />
            ))}
          </svg>
          {[...model.nodes.values()].map((node) => (
            <NodeButton
              key={node.id}
              node={node}
              at={layout.points.get(node.id)}
              isDimmed={near.size > 0 && !near.has(node.id)}
              onChoose={() => onChoose(node.id)}
              onPoint={(isPointed) => setPointed(isPointed ? node.id : undefined)}
            />
          ))}
        </nav>
      )}
    </div>
  );
}

function curve(from: Point | undefined, to: Point | undefined): string {
  if (!from || !to) return "";
  const [right, down] = [to.x - from.x, to.y - from.y];
  // It bends upwards, away from the labels.
  const bend = right < 0 ? -BEND : BEND;
  return `M${from.x} ${from.y - DOT_RISE}q${right / 2 + bend * down} ${down / 2 - bend * right} ${right} ${down}`;
}

interface NodeProps {
  node: GraphNode;
  at: Point | undefined;
  isDimmed: boolean;
  onChoose(): void;
  onPoint(isPointed: boolean): void;
}

function NodeButton({ node, at, isDimmed, onChoose, onPoint }: NodeProps): JSX.Element {
  const { id, title, role, colour, folded, proposed, tense, degree } = node;
  const diameter = folded > 0 ? Math.min(40, 22 + 6 * Math.log10(folded)) : 11 + Math.min(7, 2 * Math.sqrt(degree));
  const classes = ["node", role, proposed && "proposed", tense && "tense", isDimmed && "dimmed"];
  return (
    <button
      type="button"
      class={classes.filter(Boolean).join(" ")}
      style={{ left: `${at?.x}px`, top: `${at?.y}px`, "--colour": colour, "--diameter": `${diameter}px` }}
      title={`${title}\n${id}`}
      onClick={onChoose}
      onPointerEnter={() => onPoint(true)}
      onPointerLeave={() => onPoint(false)}
      onFocus={() => onPoint(true)}
      onBlur={() => onPoint(false)}
    >
      <i>{folded > 0 && folded}</i> <span>{title}</span>
    </button>
  );
}
