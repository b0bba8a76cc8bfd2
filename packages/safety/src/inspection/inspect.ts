import { errorIn, oneLine, type Problem, redact } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { SNAPSHOT_TRAILER } from "@fieldwork/git/checkout/commit";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { type ChainedCommit, FIELDWORK_IDENTITY, importChain } from "@fieldwork/git/writer/importer";
import { evaluateWires, type Firing } from "@fieldwork/tripwires/calibration";
import { WIRES } from "@fieldwork/tripwires/catalogue";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import { type Phase, reaches } from "@fieldwork/tripwires/wire";
import type { Inspection, Site } from "@fieldwork/workspace/guards";
import { readTripLedger, readTripRegistry, type TripLedger } from "../trips/ledger.ts";
import { counts, respond, type TripContext } from "../trips/respond.ts";
import { type Credentials, leakRefusal, notOverruled } from "./credentials.ts";
import { changeEvidence, recordsEvidence } from "./evidence.ts";
import { isOrdinary, type ReadChange, readChange } from "./read-change.ts";
import { armedWires, filesOf, readUserWires, withoutTexts } from "./user-wires.ts";

export interface FiredTrip {
  firing: Firing;
  trip: Trip;
}

type Setting = Omit<TripContext, "evidence" | "subject"> & { subject?: string };

export async function respondToAll(
  site: Site,
  firings: readonly Firing[],
  evidence: Evidence,
  setting: Setting,
): Promise<FiredTrip[]> {
  const found: FiredTrip[] = [];
  const registry = firings.length > 0 ? await readTripRegistry(site.repository) : undefined;
  for (const firing of firings) {
    // Editing a frozen record is a refusal, which no ruling lifts.
    if (!registry || !(counts(registry, firing) || (firing.wire.name === "append-only" && setting.phase === "commit")))
      continue;
    const subject = setting.subject ?? firing.violation.file ?? firing.violation.run ?? "the ledger";
    found.push({ firing, trip: await respond(site, firing, { ...setting, evidence, subject }) });
  }
  return found;
}

/** Shows the evidence to the built-in wires, and responds to what they find. */
export async function inspectEvidence(site: Site, evidence: Evidence, setting: Setting): Promise<FiredTrip[]> {
  return respondToAll(site, await evaluateWires(WIRES, evidence), evidence, setting);
}

/** The setting of a trip that is about a commit as it stands. */
export function contextAt(repository: Repository, phase: Phase, commit: string | undefined): Setting {
  const freeze = async (): ReturnType<TripContext["freeze"]> => ({
    snapshot: commit,
    history: commit
      ? (await repository.git.run(["log", "-8", "--no-show-signature", "--format=%h %aI %s", commit, "--"])).split("\n")
      : [],
  });
  return { phase, revision: commit, freeze };
}

export async function inspectLedger(site: Site, phase: Phase, ledger?: TripLedger): Promise<FiredTrip[]> {
  const { repository } = site;
  const { evidence } = ledger ?? (await readTripLedger(repository));
  const firings = await evaluateWires(WIRES, evidence);
  if (firings.length === 0) return [];
  return respondToAll(site, firings, evidence, contextAt(repository, phase, await repository.commitOf(LEDGER)));
}

/** Everything that `check` can see: the ledger, the runs, and the edits in the working tree. */
export async function inspectAll(site: Site): Promise<Inspection> {
  const { repository, store } = site;
  const [ledger, evidence, edits, own] = await Promise.all([
    inspectLedger(site, "check"),
    recordsEvidence(repository),
    readChange(site, "working").then((read) =>
      isOrdinary(site, read) ? { problems: [], trips: [] } : inspectChange(site, read, "check"),
    ),
    readUserWires(repository),
  ]);
  const records = await inspectEvidence(site, evidence, contextAt(repository, "check", store?.status.head));
  const { problems, trips } = inspectionOf([...ledger, ...records]);
  return { ...edits, problems: [...own.problems, ...edits.problems, ...problems], trips: [...edits.trips, ...trips] };
}

export async function inspectChange(
  site: Site,
  read: ReadChange,
  phase: Phase,
  more: Partial<Setting> = {},
): Promise<Inspection> {
  const { repository } = site;
  const { change, base, changes, contents } = read;
  const [evidence, own] = await Promise.all([changeEvidence(repository, read), armedWires(repository, phase)]);
  const files = own.wires.length > 0 ? await filesOf(repository, changes, contents) : {};
  const atBase = contextAt(repository, phase, base);
  const setting: Setting = {
    ...atBase,
    freeze: async () => ({ ...(await atBase.freeze()), snapshot: await snapshotOf(repository, read) }),
    occurrence: typeof change === "string" ? `the ${change} changes` : change.to,
    ...more,
  };
  const found = [
    ...(await inspectEvidence(site, evidence, setting)),
    ...(await respondToAll(site, await evaluateWires(own.wires, files), withoutTexts(files), setting)),
  ];
  return {
    ...inspectionOf(found, typeof change !== "string"),
    ...(own.notices.length > 0 && { notices: own.notices }),
  };
}

/** The change as a commit on no branch, less the files that hold a credential. */
function snapshotOf(repository: Repository, { base, changes, contents, credentials }: ReadChange): Promise<string> {
  const leaking = new Set(credentials.map(({ path }) => path));
  const files = changes
    .filter(({ path }) => !leaking.has(path))
    .map(({ path, after }): ChainedCommit["files"][number] => [path, after ?? contents.get(path)?.toString() ?? null]);
  const message = `Freeze the state of a trip\n\n${SNAPSHOT_TRAILER}: uncommitted\n`;
  return importChain(repository, base, [{ author: FIELDWORK_IDENTITY, message, files }], async (id) => id);
}

function hintOf({ wire }: Trip, file: string | undefined, inHistory: boolean): string | undefined {
  if (wire === "credential" && inHistory)
    return "A later commit cannot take it back. Remove it from the commit that added it, as with `git rebase -i`.";
  return wire === "append-only" && file ? `The report as it was written: git show ${LEDGER}:./${file}` : undefined;
}

/** A trip is an error where it holds something. A credential and a frozen record are refused at any rung. */
function inspectionOf(found: readonly FiredTrip[], inHistory = false): Inspection {
  const problems = found.map(({ firing: { wire, violation, broke }, trip }): Problem => {
    const refuses =
      !broke && (reaches(trip.rung, "stop-line") || wire.name === "credential" || wire.name === "append-only");
    const file = violation.file ?? trip.report;
    const message = oneLine(redact(violation.message), 600);
    const problem = errorIn(wire.name, file, message, hintOf(trip, violation.file, inHistory));
    return { ...problem, severity: refuses ? "error" : "warning", line: violation.line ?? 1 };
  });
  return { problems, trips: [...new Map(found.map(({ trip }) => [trip.id, trip])).values()] };
}

/** For credentials in a person's files that were on their way into a commit of ours. */
export async function reportCredentials(site: Site, credentials: Credentials): Promise<Trip[]> {
  const setting = contextAt(site.repository, "commit", await site.repository.commitOf("HEAD"));
  return inspectionOf(await inspectEvidence(site, { credentials }, setting)).trips;
}

export async function refuseCredentials(site: Site, found: Credentials): Promise<void> {
  const credentials = notOverruled(await readTripRegistry(site.repository), found);
  const [trip] = await reportCredentials(site, credentials);
  if (trip)
    throw leakRefusal(
      credentials,
      "Nothing was changed",
      `Take it out. If it is no credential: \`fieldwork trips overrule ${trip.id} --reason …\``,
    );
}
