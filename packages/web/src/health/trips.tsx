import type { Health, ListedTrip } from "@fieldwork/canvas/health";
import type { JSX } from "preact";
import { Command } from "../components/command.tsx";
import { Message } from "../components/notices.tsx";
import { counted, formatTime } from "../format.ts";
import { linkTo } from "../route.ts";
import { Panel } from "./panel.tsx";

/** Whether a person still has something to do about it. */
export const isPending = ({ next }: ListedTrip): boolean => next.length > 0;

export function Trips({ health: { trips }, chosen }: { health: Health; chosen: string | null }): JSX.Element {
  const entry = (trip: ListedTrip): JSX.Element => (
    <TripEntry key={trip.id} trip={trip} isChosen={trip.id === chosen} />
  );
  const [pending, past] = [trips.filter(isPending), trips.filter((trip) => !isPending(trip))];
  return (
    <Panel
      title="Trips"
      about="A trip is a safety check that failed, as when a program ran in circles or a key was about to be committed."
      count={pending.length}
      empty={past.length > 0 ? "None is open." : "Nothing has tripped."}
    >
      {pending.toSorted((a, b) => Number(b.counts) - Number(a.counts)).map(entry)}
      {past.length > 0 && (
        <details open={past.some(({ id }) => id === chosen)}>
          <summary>{counted(past.length, "closed trip")}</summary>
          {past.map(entry)}
        </details>
      )}
    </Panel>
  );
}

function culpritOf({ origin, invocables, fields, file }: ListedTrip): string {
  if (origin === "induced") return "A drill";
  if (invocables.length === 0) return file ?? "This repository";
  return `${invocables.join(" and ")}${fields.length > 0 ? `, working on ${fields.join(", ")},` : ""}`;
}

function TripEntry({ trip, isChosen }: { trip: ListedTrip; isChosen: boolean }): JSX.Element {
  const { id, wire, message, status, closed, origin, counts, at, run, effects, failures = [], next } = trip;
  const isElsewhere = origin === "genuine" && status === "open" && !counts;
  return (
    <article class="entry" aria-current={isChosen ? "true" : undefined}>
      <header>
        <strong>
          {culpritOf(trip)} tripped the check “{wire}”
        </strong>
        <span class={`status ${counts ? "failed" : closed ? "completed" : ""}`}>
          {closed ? { discharged: "mended", overruled: "false alarm" }[closed] : "open"}
        </span>
        <small>{formatTime(at)}</small>
      </header>
      <p>
        <Message text={message} />
      </p>
      <p class="faint">{isElsewhere ? "It happened in another clone, and blocks nothing here." : effects.join(" ")}</p>
      {failures.map((failure) => (
        <p key={failure} class="warning">
          {failure}
        </p>
      ))}
      {next.length > 0 && (
        <div class="caution ways">
          <strong>What to do, in a terminal</strong>
          {next.map((way) => {
            const [, words = way, command] = /^(.*?): (fieldwork .*)$/.exec(way) ?? [];
            return (
              <p key={way}>
                <Message text={words} />
                {command && <Command text={command} />}
              </p>
            );
          })}
        </div>
      )}
      <p class="links">
        <a href={linkTo("health", { trip: id })}>Full report</a>
        {run && <a href={linkTo("live", { run })}>The run</a>}
      </p>
    </article>
  );
}
