import type { Health } from "@fieldwork/canvas/health";
import type { ComponentChildren, JSX } from "preact";
import { Failure } from "../components/notices.tsx";
import { counted, percent } from "../format.ts";
import { useKeys, useRead } from "../hooks.ts";
import { linkTo, navigate, type ViewProps } from "../route.ts";
import { Patterns, Policies } from "./governance.tsx";
import { Decisions, TripPanel, Trips } from "./trips.tsx";
import { BlindSpots, Wires } from "./wires.tsx";

export function HealthView({ query }: ViewProps): JSX.Element {
  const { data, error } = useRead("health", {}, ["refs", "field"]);
  const trip = query.get("trip");
  useKeys({ Escape: () => navigate(linkTo("health")) });
  return (
    <main class="health">
      <div class="scroll">
        <Failure error={error} />
        {!data && !error && <p class="faint loading">Reading the ledger…</p>}
        {data && (
          <div class="board">
            <Tiles health={data} />
            <div>
              <Trips health={data} chosen={trip} />
              <Decisions health={data} />
              <Policies health={data} />
              <Patterns health={data} />
            </div>
            <div>
              <Wires catalogue={data.catalogue} />
              <BlindSpots catalogue={data.catalogue} />
            </div>
          </div>
        )}
      </div>
      {trip && <TripPanel key={trip} id={trip} />}
    </main>
  );
}

interface TileProps {
  name: string;
  value: string | number;
  share?: number;
  isBad?: boolean;
  children: ComponentChildren;
}

function Tile({ name, value, share, isBad, children }: TileProps): JSX.Element {
  return (
    <section class={isBad ? "panel tile bad" : "panel tile"} aria-label={name}>
      <h2>{name}</h2>
      <strong>{value}</strong>
      {share !== undefined && (
        <div class="meter">
          <i style={{ width: percent(share) }} />
        </div>
      )}
      <p class="faint">{children}</p>
    </section>
  );
}

function Tiles({ health: { trips, confidence, watching, catalogue, policies } }: { health: Health }): JSX.Element {
  const inForce = trips.filter(({ counts }) => counts).length;
  const { coverage, incidents } = catalogue;
  const watched = [
    watching.runs.length > 0 && counted(watching.runs.length, "live run"),
    watching.hooks.length > 0 && counted(watching.hooks.length, "git hook"),
  ].filter(Boolean);
  return (
    <div class="tiles">
      <Tile name="Confidence" value={confidence.toFixed(2)} share={confidence} isBad={confidence < 1}>
        {inForce > 0 ? `Lowered by ${counted(inForce, "trip")} in force, so agents do less.` : "No trip is in force."}
      </Tile>
      <Tile name="Watching" value={watched.join(", ") || "Nothing"}>
        {watching.nothing
          ? "No run is live and no hook is installed, so nothing can trip. "
          : "The wires run on these. "}
        {watching.hooks.length === 0 && (
          <>
            <code>fieldwork hooks install</code> watches each commit.
          </>
        )}
      </Tile>
      <Tile name="Coverage" value={percent(coverage)} share={coverage}>
        The armed wires trip on {incidents.caught} of {incidents.known} known incidents.
      </Tile>
      <Tile name="Policies" value={`${policies.in_force} in force`}>
        {policies.waiting.length > 0
          ? `${policies.waiting.length} waiting for your approval.`
          : "None is waiting for approval."}
      </Tile>
    </div>
  );
}
