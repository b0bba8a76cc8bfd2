import { type ErrorContext, FieldworkError } from "@fieldwork/core";
import { reportPath } from "@fieldwork/ledger/names";
import type { TripReport } from "@fieldwork/tripwires/records";
import { effectsOf } from "@fieldwork/tripwires/report-text";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { TripRegistry, TripState } from "@fieldwork/tripwires/trip-registry";

export function showTrip({ report, status, investigation, closing, entries }: TripState): Trip {
  const { trip: id, wire, origin, message, rung, stop_line, run, fields, invocables, file, loaded, source } = report;
  const failures = entries.flatMap(({ record, text }) => (record === "rung-failed" && text) || []);
  return {
    ...{ id, wire, origin, status, report: reportPath(id), message, at: report.cutoff, rung, stop_line, investigation },
    ...{ run, fields, invocables, file, loaded, source },
    closed: closing && (closing.record === "overruled" ? "overruled" : "discharged"),
    dismissed: entries.some(({ record }) => record === "dismissed") || undefined,
    effects: status === "open" ? effectsOf(report) : [],
    failures: failures.length > 0 ? failures : undefined,
  };
}

/** Takes an id, its random end, or `last`. */
export function requireTrip({ trips }: TripRegistry, typed: string): TripState {
  const found = trips.findLast(
    ({ report: { trip } }) => typed === "last" || trip === typed || trip.endsWith(`-${typed}`),
  );
  if (found) return found;
  if (typed === "last")
    throw new FieldworkError("NOT_FOUND", "Nothing has tripped.", { hint: "`fieldwork wires` lists what is checked." });
  throw new FieldworkError("NOT_FOUND", `There is no trip "${typed}".`, {
    hint: "`fieldwork trips` lists them.",
  });
}

/** The refusal of something that these trips hold. */
export function heldBy(
  what: string,
  reports: readonly Pick<TripReport, "trip" | "message">[],
  more: Pick<ErrorContext, "hint" | "details"> = {},
): FieldworkError {
  const [first] = reports;
  return new FieldworkError("POLICY_VIOLATION", `${what} is blocked by the trip ${first?.trip}: ${first?.message}`, {
    hint: `\`fieldwork trips show ${first?.trip}\` says how to close it.${more.hint ? ` ${more.hint}` : ""}`,
    details: { trips: reports.map(({ trip }) => trip), ...more.details },
  });
}

export function requireUnheld(registry: TripRegistry, invocable: string, field: string): void {
  const holding = registry.holdingDispatch(invocable, field);
  if (holding.length > 0) throw heldBy(`${invocable} on ${field}`, holding);
}
