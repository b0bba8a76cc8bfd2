import { FieldworkError, LIMITS, messageOf, type Transition } from "@fieldwork/core";
import { isRegular, type Repository, readObjects, type TreeChange } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { commitRecord } from "@fieldwork/ledger/close-run";
import { runBranch } from "@fieldwork/ledger/names";
import { fieldsOf } from "@fieldwork/ledger/run-record";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { type Admission, type Extended, extensionOf, type RunExtension } from "@fieldwork/runtime/extension";
import type { Versions } from "@fieldwork/runtime/field/branches";
import type { Member } from "@fieldwork/runtime/field/member";
import type { Write } from "@fieldwork/runtime/field/write-hooks";
import type { CodeFiles } from "@fieldwork/runtime/invocables/code";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import type { InvocableProcess } from "@fieldwork/runtime/process/invocable-process";
import type { ProtocolObserver } from "@fieldwork/runtime/process/serve";
import { evaluateWires, type Firing } from "@fieldwork/tripwires/calibration";
import { WIRES } from "@fieldwork/tripwires/catalogue";
import { type Decision, decideParallelism, decideThreshold } from "@fieldwork/tripwires/confidence";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import { type Phase, reaches } from "@fieldwork/tripwires/wire";
import { COPIES, livelock } from "@fieldwork/tripwires/wires/livelock";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { auditRun } from "../inspection/audit-run.ts";
import { type Credentials, contentsOf, leakRefusal, newCredentials, notOverruled } from "../inspection/credentials.ts";
import { inspectLedger, reportCredentials } from "../inspection/inspect.ts";
import { armedWires, filesBetween, withoutTexts } from "../inspection/user-wires.ts";
import { readTripRegistry } from "../trips/ledger.ts";
import { counts, respond, rungOf } from "../trips/respond.ts";
import { requireUnheld } from "../trips/trip.ts";
import { Monitor } from "./monitor.ts";
import { codeIn, contextOf, partiesTo, rememberLaunch } from "./trip-context.ts";
import type { UnconfinedWatch } from "./unconfined.ts";

const MOST_DECISIONS = 500;
const SCANNED_AT_ONCE = 200;

/** The wires around one run: it responds to what they find, and makes the decisions that confidence bears on. */
export class RunWires implements RunExtension {
  monitor!: Monitor;
  /** The person's notes that hold these were left out of the snapshot. */
  withheld: Credentials = [];
  #run!: LiveRun;
  #unconfined: UnconfinedWatch | undefined;
  /** Blobs that are known to hold nothing like a credential. */
  readonly #clean = new Set<string>();
  readonly #fired = new Set<string>();
  readonly #working = new Set<Promise<void>>();

  constructor(
    private readonly repository: Repository,
    public registry: TripRegistry,
  ) {}

  static async read({ repository }: Workspace): Promise<RunWires> {
    return new RunWires(repository, await readTripRegistry(repository));
  }

  withhold(paths: readonly string[], head: string | undefined): string[] {
    const files = paths.map((path) => [path, readWorkingFile(this.repository, path)] as const);
    this.withheld = notOverruled(this.registry, newCredentials(this.repository, head, files));
    return this.withheld.map(({ path }) => path);
  }

  admit({ invocable, grant, isSupervised }: Admission): void {
    if (!isSupervised) requireUnheld(this.registry, invocable.name, grant.field);
  }

  opened(run: LiveRun): void {
    this.#run = run;
    this.monitor = new Monitor(run, (evidence, onReport) => this.trip(evidence, onReport));
    this.reportWithheld(this.withheld);
  }

  async beforeUnconfined(): Promise<void> {
    this.#unconfined = await (await import("./unconfined.ts")).UnconfinedWatch.begin(this.#run);
  }

  spawned(dispatch: Dispatch, process: InvocableProcess, code: CodeFiles): ProtocolObserver {
    return this.monitor.follow(dispatch, process, code);
  }

  printed(text: string): void {
    this.#unconfined?.heard(text);
  }

  exited(dispatch: Dispatch): void {
    this.monitor.ended(dispatch);
  }

  /** Shows evidence to the wires, and responds in the background. A failure there is told, and never ends the run. */
  trip(gathering: Evidence | Promise<Evidence>, onReport?: (trip: string) => void, by?: Member): void {
    this.#background(async () => {
      const evidence = await gathering;
      for (const firing of await evaluateWires(WIRES, evidence)) {
        const violation = by ? { ...firing.violation, dispatches: [by.id] } : firing.violation;
        await this.#fire({ ...firing, violation }, evidence, "live", onReport);
      }
    });
  }

  /** Reads the new versions in bulk, so that `beforeWrite` need not start git for each of them. */
  async screen(changes: readonly TreeChange[]): Promise<string[]> {
    const { repository } = this.#run;
    const ids = changes.flatMap(({ after }) => (isRegular(after) && !this.#clean.has(after.id) ? after.id : []));
    for (let from = 0; from < ids.length; from += SCANNED_AT_ONCE) {
      const part = ids.slice(from, from + SCANNED_AT_ONCE);
      for (const [at, bytes] of (await readObjects(repository, part)).entries()) {
        // A file past the limit has come cut short.
        if (!bytes || bytes.length > LIMITS.fileBytes) continue;
        if (newCredentials(repository, undefined, [["", bytes]], this.#run.secrets).length === 0)
          this.#clean.add(part[at] ?? "");
      }
    }
    const suspects = changes.filter(({ after }) => isRegular(after) && !this.#clean.has(after.id));
    return suspects.length > 0 ? (await this.leaksIn(suspects)).map(({ path }) => path) : [];
  }

  /** Refuses a write that would commit a credential, or one copy too many. */
  beforeWrite({ member, versions, transition }: Write): undefined {
    this.#requireNoCredential(member, versions);
    this.#requireNoRunaway(member, transition);
  }

  /** Parking takes a moment, in which a burst would make hundreds of commits. So the write itself is refused. */
  #requireNoRunaway({ id }: Member, transition: Transition): void {
    const times = this.monitor.copiesIn(id, transition);
    if (times < COPIES) return;
    this.trip({ copies: { dispatch: id, times } });
    const rung = this.registry.rungOf(livelock.name, this.#run.store.config.wires?.livelock?.rung ?? livelock.rung);
    if (reaches(rung, "park"))
      throw new FieldworkError("POLICY_VIOLATION", "This program keeps writing the same thing, and was paused.", {
        hint: "Stop, and tell the user. `fieldwork trips` shows them how to go on.",
      });
  }

  #requireNoCredential(member: Member, versions: Versions): void {
    const { repository, start } = this.#run;
    const read = (id: string): Buffer | undefined => (this.#clean.has(id) ? undefined : repository.git.blobSync(id));
    const files = [...versions].map(
      ([path, { content }]) => [path, typeof content === "object" && content ? read(content.id) : content] as const,
    );
    const credentials = notOverruled(this.registry, newCredentials(repository, start.head, files, this.#run.secrets));
    if (credentials.length === 0) return;
    this.trip({ credentials }, undefined, member);
    throw leakRefusal(credentials, "The write was refused");
  }

  afterWrite(versions: Versions, by?: Member): void {
    if (by) this.monitor.committed(by, versions);
  }

  /** The credentials that these changes would bring. */
  async leaksIn(changes: readonly TreeChange[]): Promise<Credentials> {
    const { repository, start } = this.#run;
    return notOverruled(
      this.registry,
      newCredentials(repository, start.head, await contentsOf(repository, changes), this.#run.secrets),
    );
  }

  /** Reports the person's own notes that were kept out of a snapshot. The run does not have them, so it is not held. */
  reportWithheld(credentials: Credentials): void {
    if (credentials.length === 0) return;
    this.#background(async () => {
      for (const trip of await reportCredentials(this.#run, credentials)) await this.#tell(trip);
    });
  }

  /** The threshold of tensions never rises: low confidence should reduce what agents change, not what they report. */
  async threshold({ id, field }: Member, kind: string, base: number): Promise<number> {
    if (kind === "tension") return base;
    // A watching run lasts long enough for trips to open and close elsewhere.
    if (this.#run.record.watch) this.registry = await readTripRegistry(this.#run.repository);
    return this.record({
      ...decideThreshold(`${kind} threshold`, base, this.registry.factors({ fields: [field] })),
      dispatch: id,
    });
  }

  /** How many of `base` dispatches may run at once: the run's own, or the children of `parent`. */
  parallelism(base: number, parent?: Member): number {
    const factors = this.registry.factors({ fields: parent ? [parent.field] : fieldsOf(this.#run.record) });
    return this.record({ ...decideParallelism(base, factors), dispatch: parent?.id });
  }

  /** Puts a decision in the run's record, unless it was made just so the last time. */
  record(decision: Decision): number {
    const { record, settings } = this.#run;
    const last = record.decisions?.findLast(
      (each) => each.decision === decision.decision && each.dispatch === decision.dispatch,
    );
    if (JSON.stringify(last) !== JSON.stringify(decision) && (record.decisions?.length ?? 0) < MOST_DECISIONS) {
      record.decisions = [...(record.decisions ?? []), decision];
      if (last || decision.mode !== "nominal") settings.onEvent({ type: "decision", decision });
    }
    return decision.effective;
  }

  async close(): Promise<void> {
    const checkout = await this.#unconfined?.end();
    if (checkout) this.trip({ checkout });
    await this.#settle();
  }

  /** Waits for every response under way, so that the run's record is whole. */
  async #settle(): Promise<void> {
    this.monitor.close();
    await this.idle();
  }

  async idle(): Promise<void> {
    while (this.#working.size > 0) await Promise.all(this.#working);
  }

  /** Reads the ended run back from git, before its writer closes. */
  async audit(): Promise<void> {
    const { repository, writer, record, start } = this.#run;
    const before = record.trips?.length;
    await writer.publish();
    this.#background(async () => {
      const branch = runBranch(record.run);
      const tip = (await repository.commitOf(writer.diverted.get(branch) ?? branch)) ?? start.head ?? "";
      const [evidence, own, ledger] = await Promise.all([
        auditRun(repository, record.run, true),
        armedWires(repository, "run"),
        inspectLedger(this.#run, "run"),
      ]);
      for (const { trip } of ledger) await this.#tell(trip);
      for (const firing of await evaluateWires(WIRES, evidence)) await this.#fire(firing, evidence, "run");
      this.#run.notices.push(...own.notices);
      if (own.wires.length === 0) return;
      const files = await filesBetween(repository, start.head, tip);
      for (const firing of await evaluateWires(own.wires, files)) await this.#fire(firing, withoutTexts(files), "run");
    });
    await this.#settle();
    if (record.trips?.length !== before) commitRecord(writer, record);
  }

  #background(work: () => Promise<void>): void {
    const working: Promise<void> = work()
      .catch((error) => void this.#run.notices.push(`The wires could not do their work: ${messageOf(error)}`))
      .finally(() => this.#working.delete(working));
    this.#working.add(working);
  }

  async #fire(firing: Firing, evidence: Evidence, phase: Phase, onReport?: (trip: string) => void): Promise<void> {
    const run = this.#run;
    const { record, writer } = run;
    const { wire, violation } = firing;
    const key = JSON.stringify([wire.name, violation.condition, violation.dispatches, violation.identities]);
    if (this.#fired.has(key) || !counts(this.registry, firing)) return;
    this.#fired.add(key);
    const parties = partiesTo(run, firing);
    const scene = contextOf(run, this.monitor, parties, phase, evidence);
    const parks = wire.parks && reaches(await rungOf(run, this.registry, firing), "park");
    const parked = parks && parties.named.filter((each) => each.park(`was paused by the wire ${wire.name}`)).length > 0;
    const trip = await respond(run, firing, {
      ...scene,
      ...codeIn(run, parties),
      parked: parked || undefined,
    });
    rememberLaunch(run, parties, trip.id);
    onReport?.(trip.id);
    if (!record.trips?.includes(trip.id)) {
      record.trips = [...(record.trips ?? []), trip.id];
      writer.note(record);
    }
    await this.#tell(trip);
  }

  async #tell(trip: Trip): Promise<void> {
    const isNews = !this.#run.trips.has(trip.id);
    this.#run.trips.set(trip.id, trip);
    this.registry = await readTripRegistry(this.#run.repository);
    if (isNews) this.#run.settings.onEvent({ type: "trip", trip });
  }
}

export const wiresIn = (run: Extended): RunWires => extensionOf(run, RunWires);
