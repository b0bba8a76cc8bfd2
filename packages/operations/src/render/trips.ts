import { inWords, plural } from "@fieldwork/core";
import type { StepResult } from "@fieldwork/safety/resolution/record-step";
import type { Watched } from "@fieldwork/safety/trips/coverage";
import type { Decision } from "@fieldwork/tripwires/confidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { Inspection } from "@fieldwork/workspace/guards";
import { bold, dim, green, lines, red, wrapped, yellow } from "./terminal.ts";

export function tripHeadline({ id, origin, status, closed, invocables }: Trip): string {
  const label =
    status !== "open"
      ? green(`Trip (${inWords(closed ?? status)})`)
      : origin === "induced"
        ? yellow("Induced trip")
        : red("Trip");
  return `${label} ${bold(id)}${invocables.length > 0 ? `, of ${invocables.join(" and ")}` : ""}`;
}

export function renderTrip(trip: Trip): string {
  const { id, message, effects, failures = [], copy } = trip;
  return lines(
    tripHeadline(trip),
    wrapped("  ", message),
    wrapped("  ", dim(effects.join(" "))),
    ...failures.map((failure) => wrapped("  ", yellow(failure))),
    copy && `  Report: ${copy}`,
    trip.status === "open" && `  Next: fieldwork trips show ${id}`,
  );
}

/** What the wires add to a list of problems, which holds their findings already. */
export function renderInspection({ trips, notices = [] }: Inspection): string {
  return lines(
    ...notices.map(yellow),
    ...trips
      .filter(({ dismissed }) => !dismissed)
      .map((trip) =>
        lines(
          `${tripHeadline(trip)}: see \`fieldwork trips show ${trip.id}\``,
          trip.copy && `  Report: ${trip.copy}`,
          ...(trip.failures ?? []).map((failure) => yellow(`  ${failure}`)),
        ),
      ),
  );
}

export function renderDecision({ decision, base, effective, confidence, factors, saturated }: Decision): string {
  const what = decision.replace(/^\w+/, inWords);
  if (factors.length === 0) return green(`The ${what} is back at ${base}.`);
  const because = `confidence is ${confidence}, with ${plural(factors.length, "open trip")}`;
  return yellow(
    `The ${what} is ${effective}${effective === base ? "" : ` instead of ${base}`}${saturated ? ", its limit" : ""}: ${because}.`,
  );
}

export function renderWatched({ runs, hooks, nothing }: Watched): string {
  if (nothing)
    return wrapped(
      "",
      yellow(
        "Nothing is being watched, since no run is live and no git hook is installed. `fieldwork hooks install` watches each commit.",
      ),
    );
  const parts = [
    runs.length > 0 && `the live ${runs.length === 1 ? "run" : "runs"} ${runs.join(", ")}`,
    hooks.length > 0 && `the git hooks ${hooks.join(", ")}`,
  ];
  return wrapped(
    "",
    `Watching ${parts.filter(Boolean).join(" and ")}.${hooks.length === 0 ? " Your own commits are not watched: see `fieldwork hooks install`." : runs.length === 0 ? " No run is live." : ""}`,
  );
}

/** One step in a trip's life, and where that leaves it. */
export function renderActed(done: string, { trip, text, confidence, next }: StepResult): string {
  const left =
    trip.status === "open"
      ? " It is still open."
      : confidence < 1
        ? " `fieldwork trips` lists what is still open."
        : "";
  return lines(`${done} ${trip.id}.${left}`, text && wrapped("  ", text), ...next);
}
