import type { Changes, Placement } from "@fieldwork/core";
import { inWords } from "@fieldwork/core";
import type { JSX } from "preact";

/** The placements that a finding adds, removes and changes, a row each. */
export function PlacementChanges({ placements }: { placements: Changes<Placement> }): JSX.Element | null {
  const rows = [
    ...placements.added.map((placement) => ({ verb: "added", ...placement })),
    ...placements.removed.map((placement) => ({ verb: "removed", ...placement })),
    ...placements.changed.map(({ after }) => ({ verb: "changed", ...after })),
  ];
  return rows.length === 0 ? null : (
    <ul class="changes">
      {rows.map(({ verb, chunk_id, scope_id, kind, type, why }, at) => (
        <li key={at}>
          <span class={`verb ${verb}`}>{verb}</span>
          <div>
            <code>{chunk_id}</code> <span class="kind">{inWords(kind ?? type)}</span> <code>{scope_id}</code>
            {why && <p>{why}</p>}
          </div>
        </li>
      ))}
    </ul>
  );
}
