import type { Health } from "@fieldwork/canvas/health";
import type { ComponentChildren, JSX } from "preact";
import { Command } from "../components/command.tsx";
import { Failure } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { useKeys, useRead } from "../hooks.ts";
import { linkTo, navigate, type ViewProps } from "../route.ts";
import { Decisions } from "./decisions.tsx";
import { Patterns, Policies } from "./governance.tsx";
import { Panel } from "./panel.tsx";
import { TripReport } from "./report.tsx";
import { Trips } from "./trips.tsx";
import { Wires } from "./wires.tsx";

export function HealthView({ query }: ViewProps): JSX.Element {
  const { data, error } = useRead("health", {}, ["refs", "field"]);
  const trip = query.get("trip");
  useKeys({ Escape: () => navigate(linkTo("health")) });
  return (
    <main class="health">
      <div class="scroll">
        <Failure error={error} />
        {!data && !error && <p class="faint loading">Checking…</p>}
        {data && (
          <div class="board">
            <Tiles health={data} />
            <div>
              <Trips health={data} chosen={trip} />
              <Decisions health={data} />
            </div>
            <div>
              {data.isBare ? <NoWorkspace /> : <Policies inForce={data.policiesInForce} />}
              {!data.isBare && <Patterns health={data} />}
              <Wires catalogue={data.catalogue} />
            </div>
          </div>
        )}
      </div>
      {trip && <TripReport key={trip} id={trip} />}
    </main>
  );
}

function NoWorkspace(): JSX.Element {
  return (
    <Panel
      title="Policies and patterns"
      about="Your team's rules for agents, and its written ways to do a task."
      count={0}
    >
      <p class="entry">
        This repository has no place for them yet. To make one: <Command text="fieldwork init" />
      </p>
    </Panel>
  );
}

interface TileProps {
  name: string;
  value: string;
  isBad?: boolean;
  children: ComponentChildren;
}

function Tile({ name, value, isBad, children }: TileProps): JSX.Element {
  return (
    <section class={isBad ? "panel tile bad" : "panel tile"} aria-label={name}>
      <h2>{name}</h2>
      <strong>{value}</strong>
      <p class="faint">{children}</p>
    </section>
  );
}

function Tiles({ health: { trips, confidence, watching } }: { health: Health }): JSX.Element {
  const inForce = trips.filter(({ counts }) => counts).length;
  const hasHooks = watching.hooks.length > 0;
  const watched = [hasHooks && "Your commits", watching.runs.length > 0 && counted(watching.runs.length, "live run")];
  return (
    <div class="tiles">
      <Tile
        name="Agents"
        value={inForce > 0 ? `Held back by ${counted(inForce, "trip")}` : "Free to work"}
        isBad={inForce > 0}
      >
        {inForce > 0
          ? `Confidence is down to ${confidence.toFixed(2)} of 1, so fewer work at once and they propose less, until you close what is below.`
          : "No failed safety check is holding them back."}
      </Tile>
      <Tile name="Watching" value={watched.filter(Boolean).join(", ") || "Nothing right now"}>
        {hasHooks ? (
          `Every run is checked while it works, and your own changes by git's hooks: ${watching.hooks.join(", ")}.`
        ) : (
          <>
            Every run is checked while it works. Your own commits are not, until you run:
            <Command text="fieldwork hooks install" />
          </>
        )}
      </Tile>
    </div>
  );
}
