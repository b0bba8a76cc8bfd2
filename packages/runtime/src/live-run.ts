import { openTensions, type Request, secretValues } from "@fieldwork/core";
import type { Lock, Repository } from "@fieldwork/git";
import { shallowEnds } from "@fieldwork/git/history/commit-pages";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import { PACK_EVERY_MS, packIfDue } from "@fieldwork/git/writer/gc";
import { BranchWriter } from "@fieldwork/git/writer/writer";
import { closeRun, commitRecord } from "@fieldwork/ledger/close-run";
import { runBranch, snapshotBranch } from "@fieldwork/ledger/names";
import { type DispatchRecord, type RunRecord, startOf } from "@fieldwork/ledger/run-record";
import type { ModelEvent } from "@fieldwork/models/models";
import type { State, Store } from "@fieldwork/store/store";
import type { Decision } from "@fieldwork/tripwires/confidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import { type Backend, completes } from "@fieldwork/workspace/models/backend";
import type { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { RunStart } from "./begin.ts";
import type { Dispatch } from "./dispatch.ts";
import type { RunExtension } from "./extension.ts";
import { SharedField } from "./field/shared-field.ts";
import { IdleBarrier } from "./idle-barrier.ts";
import type { BuiltIns, Invocable } from "./invocables/invocable.ts";
import { markUnconfined } from "./process/ancestry.ts";
import { Confinement, confinementFault } from "./process/confine.ts";
import { RunDrift } from "./run-drift.ts";
import { keepOutput } from "./run-output.ts";
import type { Semaphore } from "./semaphore.ts";

export type RunEvent =
  | ModelEvent
  | { type: "dispatch"; dispatch: DispatchRecord; progress?: Request<"progress"> }
  /** What a program in a private checkout printed. */
  | { type: "output"; dispatch: DispatchRecord; text: string }
  | { type: "trip"; trip: Trip }
  /** How a run on other machines is getting on. */
  | { type: "queue" | "told"; notice: string }
  /** A program is about to start that this system cannot confine. */
  | { type: "unconfined"; notice: string }
  /** A decision that low confidence changed, or no longer changes. */
  | { type: "decision"; decision: Decision };

/** What the person decided, and what only the bundle knows. None of it comes from the repository. */
export interface RunSettings {
  builtIns: BuiltIns;
  /** The URL of the typed client. */
  client: string;
  /** The file that this process was started from. */
  engine?: string;
  /** How many of the run's own dispatches may run at once, at full confidence. By default, all. */
  parallel?: number;
  /** A person is watching it rerun what tripped, so stop-lines do not hold it. */
  supervised?: boolean;
  /** False runs user-defined invocables unconfined. */
  confine?: boolean;
  /** Names of further environment variables that invocables get. */
  env?: string[];
  /** Files and folders outside the fields that a dispatch may change. */
  paths?: string[];
  /** Where a program in a private checkout starts, from the workspace. */
  folder?: string;
  /** The person lets agents open conversations, where no policy forbids it. */
  talk?: boolean;
  /** Called before a user-defined program starts. It throws to keep it from starting. */
  vet?(invocable: Invocable): Promise<void>;
  onEvent(event: RunEvent): void;
}

/** What the dispatches and extensions of one run share, from its first commit to its last. `openRun` makes one. */
export class LiveRun {
  readonly repository: Repository;
  readonly store: Store;
  readonly start: State;
  readonly record: RunRecord;
  readonly writer: BranchWriter;
  readonly shared: SharedField;
  /** The wired ones, and after them any that whoever started the run has added. */
  readonly extensions: RunExtension[];
  /** The values of the environment's credentials, to be redacted. */
  readonly secrets: string[];
  readonly drift: RunDrift;
  /** Whether the person chose a model that can complete. */
  readonly completes: boolean;
  readonly barrier = new IdleBarrier();
  readonly dispatches: Dispatch[] = [];
  readonly notices: string[];
  /** What tripped while it ran, by id. */
  readonly trips = new Map<string, Trip>();
  /** Limits how many of its own dispatches run at once. */
  slots: Semaphore | undefined;
  /** Why it was stopped, if it was. */
  stopReason: string | undefined;
  /** For each `head` that a reply has named, how long the change log was by then. */
  readonly #positions = new Map<string, number>();
  readonly #packing = setInterval(() => packIfDue(this.repository), PACK_EVERY_MS).unref();
  #confinement: Promise<Confinement | undefined> | undefined;
  #mark: Lock | undefined;

  constructor(
    { repository, store }: Workspace,
    { start, extensions, isPrivate, notices, record }: RunStart,
    readonly backend: Backend,
    readonly models: MeteredModels,
    readonly settings: RunSettings,
  ) {
    this.repository = repository;
    this.store = store;
    this.start = start;
    this.record = record;
    this.extensions = [...extensions];
    this.secrets = secretValues(process.env, settings.env ?? []);
    this.completes = completes(backend);
    this.notices = [...notices];
    this.writer = BranchWriter.open(repository, record.run);
    if (isPrivate) this.writer.keepPrivate();
    this.writer.start(runBranch(record.run), startOf(record));
    if (record.watch) this.writer.start(snapshotBranch(record.run), start.head ?? "", "unlisted");
    // Recovery needs the record as soon as the run's branch can exist, and takes the branches that it implies for begun.
    this.writer.note(record);
    this.drift = new RunDrift(this);
    this.shared = new SharedField(repository, start, this.writer, this.extensions);
  }

  /** Lets other commands see that it is running. */
  announce(): void {
    commitRecord(this.writer, this.record);
  }

  idOf(commit: GraphCommit | undefined): Promise<string> | string {
    return commit ? this.writer.durable(commit) : (this.start.head ?? "");
  }

  /** The id of the field's latest commit, once that is durable. */
  async head(): Promise<string> {
    const { length, latest } = this.shared.changes;
    const id = await this.idOf(latest);
    this.#positions.set(id, length);
    return id;
  }

  positionOf(head: string): number {
    return this.#positions.get(head) ?? 0;
  }

  /** Undefined where programs run unconfined. They may start once this has resolved. */
  confinement(): Promise<Confinement | undefined> {
    this.#confinement ??= this.#confine();
    return this.#confinement;
  }

  async #confine(): Promise<Confinement | undefined> {
    const wanted = this.settings.confine !== false;
    const fault = wanted ? confinementFault() : undefined;
    if (wanted && !fault) return Confinement.of(this.repository, this.start);
    if (fault) {
      const notice = `Your programs run unconfined (${fault}), so this checkout is backed up first and checked afterwards.`;
      this.notices.push(notice);
      this.settings.onEvent({ type: "unconfined", notice });
    }
    this.#mark = markUnconfined(this.repository, this.record.run);
    for (const each of this.extensions) await each.beforeUnconfined?.();
    return undefined;
  }

  get isStopped(): boolean {
    return this.stopReason !== undefined;
  }

  stop(reason: string): void {
    this.stopReason ??= reason;
    for (const dispatch of this.dispatches) dispatch.stop(reason);
  }

  /** Waits for every dispatch, those that others start meanwhile included. */
  async ended(): Promise<void> {
    for (const { ended } of this.dispatches) await ended;
  }

  async close(): Promise<void> {
    clearInterval(this.#packing);
    this.stop("was stopped with its run");
    await this.ended();
    for (const each of this.extensions) await each.close?.();
    this.#mark?.release();
    keepOutput(this);
    const unfiled = await closeRun(this.repository, this.writer, this.record, {
      audit: async () => {
        for (const each of this.extensions) await each.audit?.();
      },
      isWorthRecording: () => !this.extensions.some((each) => each.isDiscarded?.()),
    });
    if (unfiled) this.notices.push(`The run's record stays in this clone until the ledger can take it: ${unfiled}`);
    const isCut = shallowEnds(this.repository).size > 0;
    if (isCut && openTensions(this.shared.field).length > openTensions(this.start.field).length)
      this.notices.push(
        "This clone is shallow, so a marker that somebody removed may be back. `git fetch --unshallow` brings the removals.",
      );
    await packIfDue(this.repository);
    for (const [branch, kept] of this.writer.diverted)
      this.notices.push(`Somebody else committed to ${branch} meanwhile, so its work is on ${kept}.`);
  }
}

export function openRun(...args: ConstructorParameters<typeof LiveRun>): LiveRun {
  const run = new LiveRun(...args);
  for (const each of run.extensions) each.opened?.(run);
  return run;
}
