import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Empty } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { useKeys } from "../hooks.ts";
import type { Theme } from "../theme.ts";
import type { GraphModel } from "./model.ts";
import { type Emphasis, GraphRenderer } from "./renderer.ts";

const STEP = 1.5;
const PANS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export function GraphView(
  props: { model: GraphModel; theme: Theme; onChoose(id?: string): void } & Emphasis,
): JSX.Element {
  const { model, theme, chosen, lit } = props;
  const container = useRef<HTMLDivElement>(null);
  const renderer = useRef<GraphRenderer | undefined>(undefined);
  const latest = useRef(props);
  const [isUnsupported, setUnsupported] = useState(false);
  latest.current = props;
  // Starting WebGL takes a while, in which the server can already be reading the field.
  useEffect(() => {
    if (!container.current) return undefined;
    try {
      renderer.current = new GraphRenderer(container.current, (id) => latest.current.onChoose(id));
    } catch {
      setUnsupported(true);
      return undefined;
    }
    renderer.current.show(latest.current.model, latest.current);
    const observer = new ResizeObserver(() => renderer.current?.resize());
    observer.observe(container.current);
    return () => {
      observer.disconnect();
      renderer.current?.close();
    };
  }, []);
  useLayoutEffect(() => renderer.current?.show(model, { chosen, lit }), [model, theme, chosen, lit]);
  const controls = [
    ["+", "Zoom in", () => renderer.current?.zoom(STEP)],
    ["-", "Zoom out", () => renderer.current?.zoom(1 / STEP)],
    ["0", "Fit", () => renderer.current?.fit()],
  ] as const;
  useKeys(Object.fromEntries(controls.map(([key, , act]) => [key, act])));
  if (isUnsupported)
    return (
      <div class="stage">
        <Empty title="This browser has WebGL turned off">
          The graph needs it. The lists and the reader work without.
        </Empty>
      </div>
    );
  return (
    <div class="stage">
      <div
        ref={container}
        class="graph"
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys pan it.
        tabIndex={0}
        aria-label={`Graph of ${counted(model.nodes.size, "chunk")}`}
        onKeyDown={({ key }) => PANS[key] && renderer.current?.pan(...PANS[key])}
      />
      <div class="zoom">
        {controls.map(([key, name, act]) => (
          <button key={key} type="button" aria-label={name} title={name} onClick={act}>
            {key === "0" ? "Fit" : key === "-" ? "−" : key}
          </button>
        ))}
      </div>
    </div>
  );
}
