import type { Catalogue } from "@fieldwork/safety/calibration/catalogue";
import type { JSX } from "preact";
import { Message } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { Panel } from "./panel.tsx";

export function Wires({ catalogue: { wires, problems } }: { catalogue: Catalogue }): JSX.Element {
  return (
    <Panel title="Wires" count={wires.length} empty="There is no wire.">
      {wires.map(({ name, armed, rung, incidents, invariant, limits, faults, demoted_from }) => (
        <details key={name} class="entry" open={!armed}>
          <summary>
            <strong>{name}</strong>
            <span class={`status ${armed ? "completed" : "failed"}`}>{armed ? "armed" : "not armed"}</span>
            <small>
              {rung}
              {demoted_from && ` (was ${demoted_from})`} · {counted(incidents, "incident")}
            </small>
          </summary>
          <p>{invariant}</p>
          <p class="faint">{limits}</p>
          {faults.map((fault) => (
            <p key={fault} class="warning">
              <Message text={fault} />
            </p>
          ))}
        </details>
      ))}
      {problems.map(({ file, message }) => (
        <p key={file + message} class="failure">
          {file}: {message}
        </p>
      ))}
    </Panel>
  );
}

export function BlindSpots({ catalogue: { blind_spots } }: { catalogue: Catalogue }): JSX.Element {
  return (
    <Panel
      title="Blind spots"
      count={blind_spots.length}
      empty="None is known, which says nothing of faults that nobody has met yet."
    >
      {blind_spots.map((spot) => (
        <p key={spot} class="entry">
          <Message text={spot} />
        </p>
      ))}
    </Panel>
  );
}
