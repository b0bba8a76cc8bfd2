import { Backup } from "@fieldwork/git/backup/backup";
import { type ShownChange, shownChange } from "@fieldwork/git/backup/checkout-state";
import { findRuns } from "@fieldwork/ledger/find-runs";
import { reportPath } from "@fieldwork/ledger/names";
import type { Decision } from "@fieldwork/tripwires/confidence";
import type { TripEntry } from "@fieldwork/tripwires/records";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type Watched, watched } from "./coverage.ts";
import { readTripLedger } from "./ledger.ts";
import { nextSteps } from "./next-steps.ts";
import { requireTrip, showTrip } from "./trip.ts";

export interface Trips {
  /** Newest first. `counts` says whether one lowers this clone's confidence. */
  trips: (Trip & { counts: boolean })[];
  confidence: number;
  watching: Watched;
}

export async function trips({ repository }: Workspace): Promise<Trips> {
  const [{ registry }, watching] = await Promise.all([readTripLedger(repository), watched(repository)]);
  const inForce = new Set(registry.inForce);
  const shown = registry.trips.map((state) => ({ ...showTrip(state), counts: inForce.has(state.report) }));
  return { trips: shown.reverse(), confidence: registry.confidence, watching };
}

export interface ShownTrip {
  trip: Trip;
  /** The report, as it was written. */
  text: string;
  entries: TripEntry[];
  /** The decisions of runs that it changed. */
  decisions: (Decision & { run: string })[];
  /** For the wire `checkout`: what changed. A report is shared and names no file, so only that checkout knows. */
  changes?: ShownChange[];
  next: string[];
}

export async function tripInFull({ repository }: Workspace, typed: string): Promise<ShownTrip> {
  const [{ registry, files }, runs] = await Promise.all([readTripLedger(repository), findRuns(repository)]);
  const state = requireTrip(registry, typed);
  const { trip, wire, run } = state.report;
  const backup = wire === "checkout" && Backup.names(repository).find((name) => name === run);
  const changes = backup ? Backup.open(repository, backup).recorded : undefined;
  const decisions = runs.flatMap(({ record: { run, decisions = [] } }) =>
    decisions
      .filter(({ factors }) => factors.some((factor) => factor.trip === trip))
      .map((decision) => ({ run, ...decision })),
  );
  return {
    trip: showTrip(state),
    text: files.get(reportPath(trip)) ?? "",
    entries: state.entries,
    decisions,
    changes: changes?.map(shownChange),
    next: nextSteps(state),
  };
}
