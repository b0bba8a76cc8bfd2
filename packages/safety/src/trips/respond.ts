import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest, messageOf, oneLine, type Rung, redact } from "@fieldwork/core";
import { type Repository, randomName, withLock } from "@fieldwork/git";
import { FIELDWORK_IDENTITY } from "@fieldwork/git/writer/importer";
import { reportPath } from "@fieldwork/ledger/names";
import { fileOf, isOfDispatch } from "@fieldwork/ledger/record-format";
import { writeChunk } from "@fieldwork/store/format/write";
import { calibrate, type Firing } from "@fieldwork/tripwires/calibration";
import { WIRES } from "@fieldwork/tripwires/catalogue";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import type { TripReport } from "@fieldwork/tripwires/records";
import { reportText } from "@fieldwork/tripwires/report-text";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import { type Phase, reaches, type Violation, type Wire } from "@fieldwork/tripwires/wire";
import type { Site } from "@fieldwork/workspace/guards";
import { appendRecords, cloneId, readTripLedger, type TripLedger } from "./ledger.ts";
import { remember } from "./local-notes.ts";
import { summon } from "./summon.ts";
import { showTrip } from "./trip.ts";

/** Where and when a wire fired. */
export interface TripContext
  extends Partial<
    Pick<TripReport, "fields" | "invocables" | "run" | "parked" | "inline" | "pinned" | "cause" | "origin">
  > {
  phase: Phase;
  evidence: Evidence;
  subject: string;
  revision: string | undefined;
  occurrence?: string;
  identities?: Violation["identities"];
  /** Credentials that no shape gives away. */
  secrets?: readonly string[];
  /** Called only for a new report. */
  freeze(): Promise<{ snapshot?: string; history: string[] }>;
}

export const localCopy = ({ root }: Repository, trip: string): string => join(root, ".fieldwork/trips", `${trip}.md`);

/** Everything that writes about trips takes turns, so that one condition gets one report. */
export function withTripLedger<T>(repository: Repository, work: (ledger: TripLedger) => Promise<T>): Promise<T> {
  return withLock(join(repository.sharedDir, "trips.owner"), async () => work(await readTripLedger(repository)));
}

/** Its own rung or the one that is set for it, less any demotion. A wire that broke, is in doubt or fails its calibration only records. */
export async function rungOf(
  { store }: Site,
  registry: TripRegistry,
  { wire, broke, violation }: Pick<Firing, "wire"> & Partial<Firing>,
): Promise<Rung> {
  // A user's wire is evaluated only once it has passed.
  if (broke || violation?.doubtful || (WIRES.includes(wire) && !(await calibrate(wire)).armed)) return "record";
  return registry.rungOf(wire.name, store?.config.wires?.[wire.name]?.rung ?? wire.rung);
}

/** Freezes, records and summons. A stop-line needs no step of its own: it follows from an open report. */
export async function respond(site: Site, firing: Firing, scene: TripContext): Promise<Trip> {
  const { repository } = site;
  const failures: string[] = [];
  const attempt = <T>(work: Promise<T>, lead: string): Promise<T | undefined> =>
    work.catch((error) => void failures.push(`${lead}: ${oneLine(messageOf(error), 300)}`));
  const { state, text, isNew } = await withTripLedger(repository, async (ledger) => {
    const key = keyOf(repository, firing, scene);
    const known = ledger.registry.open(key);
    if (known) return { state: known, text: ledger.files.get(reportPath(known.report.trip)) ?? "", isNew: false };
    const frozen = await attempt(scene.freeze(), "The state could not be frozen");
    const rung = await rungOf(site, ledger.registry, firing);
    const report = { ...reportOf(repository, firing, scene, rung), key, snapshot: frozen?.snapshot };
    const body = reportText(report, firing.wire, scene.evidence, frozen?.history ?? []);
    const text = redact(writeChunk(report, body), scene.secrets);
    remember(repository, "checkout", report.trip, repository.root);
    const pin = ["update-ref", `refs/fieldwork/frozen/${report.trip}`, report.snapshot ?? ""];
    if (report.snapshot)
      await attempt(repository.git.run(pin, { detached: true }), "The copy of the files could not be kept");
    await attempt(
      appendRecords(
        repository,
        ledger,
        FIELDWORK_IDENTITY,
        `Record the trip ${report.trip}`,
        [[reportPath(report.trip), text]],
        isOfDispatch(report) ? undefined : "private",
      ),
      "The ledger could not take the report, which waits in the git directory and counts meanwhile",
    );
    const investigation = report.parked ? ("open" as const) : undefined;
    return { state: { report, entries: [], status: "open" as const, investigation }, text, isNew: true };
  });
  const trip = showTrip(state);
  if (scene.phase !== "live" && scene.phase !== "run" && !trip.dismissed)
    trip.copy = await attempt(
      writeCopy(localCopy(repository, trip.id), text),
      "No copy of the report could be written",
    );
  const unheard = isNew && reaches(trip.rung, "summon") ? await summon(repository, trip) : [];
  if (unheard.length > 0) {
    const entry = {
      record: "rung-failed",
      trip: trip.id,
      at: new Date().toISOString(),
      by: FIELDWORK_IDENTITY.name,
    } as const;
    const files = unheard.map((failure) => fileOf({ ...entry, text: failure }));
    const note = (ledger: TripLedger): Promise<void> =>
      appendRecords(repository, ledger, FIELDWORK_IDENTITY, `Record that nobody was summoned to ${trip.id}`, files);
    await attempt(withTripLedger(repository, note), "That could not be recorded");
  }
  if (failures.length + unheard.length > 0) trip.failures = [...unheard, ...failures];
  return trip;
}

/** A fault of an invocable is the same fault in each run of it. */
function keyOf(
  repository: Repository,
  { wire, violation, broke }: Firing,
  { fields = [], invocables = [], origin }: TripContext,
): string {
  const place = fields.length > 0 && wire.name !== "code-drift" ? [fields, invocables] : cloneId(repository, "create");
  // A user's wire may find one fault in many files.
  const condition = wire.stopLine === "custom" ? broke : violation.condition;
  return `key-${digest([wire.name, condition, place, origin === "induced" && randomName(8)], 16)}`;
}

function consumersOf({ stopLine }: Wire, rung: Rung): string {
  const decisions = "thresholds, parallelism, unattended accepts";
  return reaches(rung, "stop-line") ? `the block on further work (${stopLine}); ${decisions}` : decisions;
}

function reportOf(
  repository: Repository,
  { wire, violation, broke }: Firing,
  scene: TripContext,
  rung: Rung,
): Omit<TripReport, "key"> {
  const {
    origin = "genuine",
    fields = [],
    invocables = [],
    phase,
    subject,
    revision,
    occurrence,
    parked,
    inline,
    pinned,
    cause,
  } = scene;
  const cutoff = new Date().toISOString();
  const isGenuine = origin === "genuine";
  return {
    record: "report",
    trip: `${cutoff.slice(0, 10).replaceAll("-", "")}-${wire.name}-${randomName(6)}`,
    wire: wire.name,
    origin,
    message: oneLine(redact(violation.message, scene.secrets), 600),
    condition: violation.condition,
    phase,
    rung,
    stop_line: isGenuine && reaches(rung, "stop-line") ? wire.stopLine : undefined,
    broke,
    clone: cloneId(repository, "create"),
    ...{ fields, invocables, run: scene.run ?? violation.run, dispatches: violation.dispatches ?? [], parked, cause },
    ...{ inline, pinned, file: violation.file, subject, revision, occurrence, cutoff },
    producer: `the wire ${wire.name}, in the phase ${phase}`,
    consumer: isGenuine ? consumersOf(wire, rung) : undefined,
    ...(violation.identities ?? scene.identities),
  };
}

async function writeCopy(file: string, text: string): Promise<string> {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(join(dirname(file), ".gitignore"), "*\n");
  writeFileSync(file, text);
  return file;
}

/** A state that a person has ruled to be sound does not trip again. A runaway does, since its next loop may be a real one. */
export const counts = (registry: TripRegistry, { wire, violation }: Firing): boolean =>
  wire.parks === true || !registry.isOverruled(wire.name, violation.condition);
