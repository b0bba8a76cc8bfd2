import type { Health } from "@fieldwork/canvas/health";
import type { JSX } from "preact";
import { counted } from "../format.ts";
import { linkTo } from "../route.ts";
import { Panel } from "./panel.tsx";

const nameOf = (decision: string): string =>
  decision === "parallelism" ? "Programs at work at once" : `How sure it had to be (${decision})`;

export function DecisionRows({ decisions }: Pick<Health, "decisions">): JSX.Element {
  return (
    <>
      {decisions.map(({ run, decision, base, effective, factors, mode, saturated }, at) => (
        <div key={at} class="entry">
          <header>
            <strong>{nameOf(decision)}</strong>
            <span>{mode === "held" ? "held" : `${base} → ${effective}`}</span>
            {saturated && <span class="tag">at its limit</span>}
            <small>
              {counted(factors.length, "open trip")} · <a href={linkTo("live", { run })}>the run</a>
            </small>
          </header>
        </div>
      ))}
    </>
  );
}

export function Decisions({ health }: { health: Health }): JSX.Element | null {
  const decisions = health.decisions.filter(({ base, effective }) => base !== effective);
  if (decisions.length === 0) return null;
  return (
    <Panel
      title="What confidence changed"
      about="Where a run did less, because a trip was open."
      count={decisions.length}
    >
      <DecisionRows decisions={decisions} />
    </Panel>
  );
}
