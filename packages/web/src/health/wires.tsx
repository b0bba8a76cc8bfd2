import { RUNG_EFFECTS } from "@fieldwork/core";
import type { Catalogue, ShownWire } from "@fieldwork/safety/calibration/catalogue";
import type { JSX } from "preact";
import { Message } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { Panel } from "./panel.tsx";

function Wire({ wire }: { wire: ShownWire }): JSX.Element {
  const { name, armed, rung, invariant, limits, faults, demoted_from } = wire;
  return (
    <div class="entry">
      <header>
        <strong>{name}</strong>
        {!armed && <span class="status failed">not running</span>}
      </header>
      <p>
        <Message text={invariant} />
      </p>
      <p class="faint">
        If it fails, {RUNG_EFFECTS[rung]}. {demoted_from && "It did more until several false alarms in a row. "}
        <Message text={limits} />
      </p>
      {faults.map((fault) => (
        <p key={fault} class="warning">
          <Message text={fault} />
        </p>
      ))}
    </div>
  );
}

/** Only a check that needs a person is in sight. */
export function Wires({ catalogue: { wires, problems, blind_spots } }: { catalogue: Catalogue }): JSX.Element {
  const needsCare = ({ armed, faults }: ShownWire): boolean => !armed || faults.length > 0;
  const sound = wires.filter((wire) => !needsCare(wire));
  return (
    <Panel title="Safety checks" about="The rules (wires) that runs and commits are held to." count={wires.length}>
      {problems.map(({ file, message }) => (
        <p key={file + message} class="failure">
          {file}: {message}
        </p>
      ))}
      {wires.filter(needsCare).map((wire) => (
        <Wire key={wire.name} wire={wire} />
      ))}
      <details>
        <summary>{counted(sound.length, "check")} in working order</summary>
        {sound.map((wire) => (
          <Wire key={wire.name} wire={wire} />
        ))}
      </details>
      <details aria-label="Blind spots">
        <summary>What they would not catch</summary>
        <p class="faint">
          Examples of faults that would pass unnoticed: those that Fieldwork comes with, and any that your team added.
        </p>
        {blind_spots.map((spot) => (
          <p key={spot} class="entry">
            <Message text={spot} />
          </p>
        ))}
      </details>
    </Panel>
  );
}
