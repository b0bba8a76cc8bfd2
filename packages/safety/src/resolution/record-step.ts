import { rmSync } from "node:fs";
import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { requireIdentity } from "@fieldwork/git/checkout/commit";
import { fileOf } from "@fieldwork/ledger/record-format";
import { requireNoDispatch, requirePerson } from "@fieldwork/policy/rulebook/require-person";
import type { Deposit, TripEntry } from "@fieldwork/tripwires/records";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { TripState } from "@fieldwork/tripwires/trip-registry";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { appendRecords, readTripRegistry } from "../trips/ledger.ts";
import { nextSteps } from "../trips/next-steps.ts";
import { localCopy, withTripLedger } from "../trips/respond.ts";
import { requireTrip, showTrip } from "../trips/trip.ts";

const TEXT_CHARS = 20_000;

export interface StepResult {
  trip: Trip;
  /** The lowest that is in force afterwards. */
  confidence: number;
  text?: string;
  /** What can be done about it now. */
  next: string[];
}

type Unsigned<Record> = Omit<Record, "at" | "by"> & { by?: string };

export function requireText(text: string | undefined, what: string, hint: string): string {
  if (!text?.trim()) throw new FieldworkError("USAGE", `This needs ${what}.`, { hint });
  if (text.length > TEXT_CHARS) throw new FieldworkError("USAGE", `That is longer than ${TEXT_CHARS} characters.`);
  return text.trim();
}

/** Adds records in the person's name. */
export async function sign(
  repository: Repository,
  subject: string,
  records: (Unsigned<TripEntry> | Unsigned<Deposit>)[],
): Promise<void> {
  requireNoDispatch(repository);
  const person = await requireIdentity(repository);
  const at = new Date().toISOString();
  const files = records.map((record) => fileOf({ by: person.name, ...record, at }));
  await withTripLedger(repository, (ledger) => appendRecords(repository, ledger, person, subject, files));
}

export async function tripNamed(repository: Repository, typed: string): Promise<TripState> {
  return requireTrip(await readTripRegistry(repository), typed);
}

/** Records one step in a trip's life. */
export async function recordStep(
  repository: Repository,
  entry: Unsigned<TripEntry>,
  deposit?: Unsigned<Deposit>,
): Promise<StepResult> {
  const { trip, record, text } = entry;
  await sign(repository, `Record for the trip ${trip}: ${record}`, deposit ? [entry, deposit] : [entry]);
  const registry = await readTripRegistry(repository);
  const state = requireTrip(registry, trip);
  const shown = showTrip(state);
  if (shown.dismissed || shown.status === "discharged") rmSync(localCopy(repository, trip), { force: true });
  return { trip: shown, confidence: registry.confidence, text, next: nextSteps(state) };
}

export function requireOpen({ status, report }: TripState): void {
  if (status !== "open")
    throw new FieldworkError("USAGE", `The trip ${report.trip} is closed already.`, {
      hint: `\`fieldwork trips show ${report.trip}\` says how, and what is left to do.`,
    });
}

/** Clears the notice, and nothing else. */
export async function dismiss({ repository }: Workspace, typed: string): Promise<StepResult> {
  const state = await tripNamed(repository, typed);
  requireOpen(state);
  return recordStep(repository, { record: "dismissed", trip: state.report.trip });
}

/** A person's ruling that the invariant was wrong here. */
export async function overrule(
  { repository }: Workspace,
  typed: string,
  reason: string | undefined,
): Promise<StepResult> {
  requirePerson(repository);
  const state = await tripNamed(repository, typed);
  requireOpen(state);
  const { trip, wire, origin, broke } = state.report;
  const text = requireText(reason, "a reason", 'Say why it was a false alarm, with --reason "…".');
  const title = `${wire} ${broke ? "could not be evaluated" : "raised a false alarm"}: ${text}`;
  return recordStep(
    repository,
    { record: "overruled", trip, text },
    origin === "genuine" ? { record: "blind-spot", title, wire, trip } : undefined,
  );
}
