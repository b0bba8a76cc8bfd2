import { listPatterns } from "@fieldwork/patterns/listing";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import type { RunSummary } from "@fieldwork/review/runs";
import { type Catalogue, catalogue } from "@fieldwork/safety/calibration/catalogue";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import { type Trips, trips } from "@fieldwork/safety/trips/list";
import { nextSteps } from "@fieldwork/safety/trips/next-steps";
import type { Decision } from "@fieldwork/tripwires/confidence";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** `next` is what a person can do about it. */
export type ListedTrip = Trips["trips"][number] & { next: string[] };

export interface Health extends Trips, Pick<Awaited<ReturnType<typeof listPatterns>>, "patterns" | "due"> {
  trips: ListedTrip[];
  /** What lowered confidence has changed, newest first. */
  decisions: (Decision & { run: string })[];
  catalogue: Catalogue;
  policiesInForce: number;
  /** There is no `fieldwork.yaml`, and so no policy or pattern. */
  isBare: boolean;
}

const DECISIONS_SHOWN = 20;

export async function health(workspace: Workspace, runs: readonly RunSummary[]): Promise<Health> {
  const [tripped, registry, wires, { patterns, due }, book] = await Promise.all([
    trips(workspace),
    readTripRegistry(workspace.repository),
    catalogue(workspace),
    listPatterns(workspace, {}),
    readRulebook(workspace),
  ]);
  const steps = new Map(registry.trips.map((state) => [state.report.trip, nextSteps(state)]));
  const decisions = runs
    .flatMap(({ id, decisions = [] }) => decisions.map((decision) => ({ ...decision, run: id })))
    .filter(({ mode }) => mode !== "nominal")
    .slice(0, DECISIONS_SHOWN);
  return {
    ...{ ...tripped, decisions, patterns, due },
    trips: tripped.trips.map((trip) => ({ ...trip, next: steps.get(trip.id) ?? [] })),
    catalogue: wires,
    policiesInForce: book.policies.filter(({ superseded }) => !superseded).length,
    isBare: workspace.store.layout.isBare,
  };
}
