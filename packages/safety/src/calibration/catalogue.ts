import type { Problem } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { reportPath } from "@fieldwork/ledger/names";
import { requireNoDispatch } from "@fieldwork/policy/rulebook/require-person";
import { type Calibration, calibrate, tripsOn } from "@fieldwork/tripwires/calibration";
import { UNCAUGHT, WIRES } from "@fieldwork/tripwires/catalogue";
import type { Deposit } from "@fieldwork/tripwires/records";
import { evidenceIn, parseEvidence } from "@fieldwork/tripwires/report-text";
import type { CalibrationCase, Wire, WireDescription } from "@fieldwork/tripwires/wire";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { filesBetween, readUserWires, type UserWire } from "../inspection/user-wires.ts";
import { type Watched, watched } from "../trips/coverage.ts";
import { readTripLedger, type TripLedger } from "../trips/ledger.ts";
import { remember } from "../trips/local-notes.ts";
import { rungOf } from "../trips/respond.ts";

export interface ShownWire extends WireDescription, Omit<Calibration, "missed"> {
  /** A user's wire has one. */
  file?: string;
  /** Its rung before rulings demoted it. */
  demoted_from?: Wire["rung"];
}

export interface Catalogue {
  wires: ShownWire[];
  /** The share of the known incidents that an armed wire trips on. */
  coverage: number;
  incidents: { caught: number; known: number };
  blind_spots: string[];
  watching: Watched;
  problems: Problem[];
}

/** Undefined where this clone lacks the evidence: the snapshot of a user's wire stays where it was made. */
async function caseOf(
  repository: Repository,
  { registry, files }: TripLedger,
  { title, trip, evidence }: Deposit,
): Promise<CalibrationCase | undefined> {
  const report = registry.trips.find((each) => each.report.trip === trip)?.report;
  let found = report ? evidenceIn(files.get(reportPath(report.trip)) ?? "") : parseEvidence(evidence);
  if (report && found?.files) {
    const snapshot = await repository.commitOf(report.snapshot ?? "");
    found =
      snapshot && snapshot !== report.revision ? await filesBetween(repository, report.revision, snapshot) : undefined;
  }
  return found && { name: title, evidence: found };
}

/** With `arm`, it also runs the user's wires that are new or changed, and arms those that pass. */
export async function catalogue(workspace: Workspace, arm?: "arm"): Promise<Catalogue> {
  const { repository, store } = workspace;
  if (arm) requireNoDispatch(repository);
  const [ledger, own, watching] = await Promise.all([
    readTripLedger(repository),
    readUserWires(repository),
    watched(repository),
  ]);
  const { registry } = ledger;
  const [wires, blind]: [ShownWire[], string[]] = [[], []];
  const incidents = { caught: 0, known: 0 };
  const all: (Wire & Partial<UserWire>)[] = [...WIRES, ...own.wires];
  for (const wire of all) {
    const { name, invariant, source, window, limits, phases, stopLine, file, identity, approved = true } = wire;
    const deposits = registry.deposits.filter((each) => each.record === "case" && each.wire === name);
    const deposited = (await Promise.all(deposits.map((each) => caseOf(repository, ledger, each)))).flatMap(
      (each) => each ?? [],
    );
    const unread = {
      armed: false,
      incidents: wire.incidents.length + deposited.length,
      controls: wire.controls.length,
      missed: [],
      faults: ["It is new or changed. Read it, then run `fieldwork wires calibrate`."],
    };
    // Deposited cases can show a gap in a built-in wire, but cannot disarm it.
    const { missed, ...result } = approved || arm ? await calibrate(wire, deposited) : unread;
    const armed = identity ? result.armed : (await calibrate(wire)).armed;
    if (arm && identity) remember(repository, "armed", name, armed ? identity : "");
    const [set, rung] = [store.config.wires?.[name]?.rung ?? wire.rung, await rungOf(workspace, registry, { wire })];
    wires.push({
      name,
      invariant,
      source,
      window,
      limits,
      phases,
      rung,
      stopLine,
      file,
      ...result,
      armed,
      demoted_from: rung === set ? undefined : set,
    });
    incidents.known += result.incidents;
    incidents.caught += armed ? result.incidents - missed.length : 0;
    blind.push(...(armed ? missed : [`Whatever ${name} would catch, since it is not armed.`]));
  }
  const armed = all.filter(({ name }) => wires.some((each) => each.name === name && each.armed));
  const gaps = registry.deposits.filter(
    ({ record, wire }) => record === "blind-spot" || !all.some(({ name }) => name === wire),
  );
  // A false alarm is listed as a blind spot, but does not count as a missed incident.
  blind.push(...gaps.filter(({ record, trip }) => record === "blind-spot" && trip).map(({ title }) => title));
  const open = gaps
    .filter(({ record, trip }) => record === "case" || !trip)
    .map(({ title, evidence }) => ({ name: title, evidence: parseEvidence(evidence) ?? {} }));
  for (const each of [...UNCAUGHT, ...open]) {
    incidents.known++;
    if (await tripsOn(armed, each)) incidents.caught++;
    else blind.push(each.name);
  }
  const coverage = Number((incidents.caught / incidents.known).toFixed(3));
  return { wires, coverage, incidents, blind_spots: blind, watching, problems: own.problems };
}
