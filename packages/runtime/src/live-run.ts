import type { Rights } from "@fieldwork/core/boundary";
import { LIMITS } from "@fieldwork/core/limits";
import type { Request } from "@fieldwork/core/protocol";
import { redact } from "@fieldwork/core/secrets";
import { openTensions } from "@fieldwork/core/tensions";
import { shallowEnds } from "@fieldwork/git/history/commit-pages";
import type { Lock } from "@fieldwork/git/lock";
import type { Repository } from "@fieldwork/git/repository";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import { PACK_EVERY_MS, packIfDue } from "@fieldwork/git/writer/gc";
import { BranchWriter } from "@fieldwork/git/writer/writer";
import type { Rulebook } from "@fieldwork/governance/policy/terms";
import { closeRun, commitRecord } from "@fieldwork/ledger/close-run";
import { dispatchBranch, newDispatchId, runBranch, snapshotBranch } from "@fieldwork/ledger/names";
import { type DispatchRecord, type RunRecord, startOf } from "@fieldwork/ledger/run-record";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import type { ModelEvent } from "@fieldwork/models/models";
import { Guard } from "@fieldwork/policy/guard";
import { Blindfolds } from "@fieldwork/policy/messages/blindfold";
import { Blindness } from "@fieldwork/policy/messages/blindness";
import { MessageBus } from "@fieldwork/policy/messages/message-bus";
import { markUnconfined } from "@fieldwork/policy/person";
import { admitChild, admitRequest, noteRequest } from "@fieldwork/policy/requests";
import { withinPolicies } from "@fieldwork/policy/scopes";
import { RunWires } from "@fieldwork/safety/run-wires";
import { requireUnheld, type Trip } from "@fieldwork/safety/trip";
import type { Unconfined } from "@fieldwork/safety/unconfined";
import { writeChunk } from "@fieldwork/store/format/write";
import type { State, Store } from "@fieldwork/store/store";
import type { Decision } from "@fieldwork/tripwires/confidence";
import { type Backend, completes } from "@fieldwork/workspace/models/backend";
import type { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { RunStart } from "./begin.ts";
import { Dispatch } from "./dispatch.ts";
import { RunDrift } from "./drift.ts";
import type { Version } from "./field/branches.ts";
import { type Grant, type Member, rightsOf } from "./field/member.ts";
import { SharedField } from "./field/shared-field.ts";
import { IdleBarrier } from "./idle-barrier.ts";
import type { BuiltIns, Invocable } from "./invocables/invocable.ts";
import { Confinement, confinementFault } from "./process/confine.ts";
import { Semaphore } from "./semaphore.ts";

export type RunEvent =
  | ModelEvent
  | { type: "dispatch"; dispatch: DispatchRecord; progress?: Request<"progress"> }
  /** What a program in a private checkout printed. */
  | { type: "output"; dispatch: DispatchRecord; text: string }
  | { type: "trip"; trip: Trip }
  /** How a run on other machines is getting on. */
  | { type: "queue"; notice: string }
  /** A program is about to start that this system cannot confine. */
  | { type: "unconfined"; notice: string }
  /** One that confidence has changed, or has ceased to. */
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

/** A run from its first commit to its last: what its dispatches share, and the means to start one. */
export class LiveRun {
  readonly repository: Repository;
  readonly store: Store;
  readonly start: State;
  readonly record: RunRecord;
  readonly verdicts: readonly Verdict[];
  readonly settings: RunSettings;
  readonly models: MeteredModels;
  readonly writer: BranchWriter;
  readonly shared: SharedField;
  readonly harness: RunWires;
  readonly book: Rulebook;
  readonly blindness: Blindness;
  readonly post: MessageBus;
  readonly drift: RunDrift;
  /** Whether the person chose a model that can complete. */
  readonly completes: boolean;
  readonly barrier = new IdleBarrier();
  readonly dispatches: Dispatch[] = [];
  readonly notices: string[];
  /** In a run that follows the working tree, who may read what, unless that is everything. */
  readers: Rights[] | undefined;
  /** The person's edits that have not borne on it so far. A later edit may bring them within its reach. */
  readonly passedOver = new Map<string, Version>();
  /** Set once a program is to start that nothing confines. */
  unconfined: Unconfined | undefined;
  isWorthRecording = (): boolean => true;
  /** For each `head` that a reply has named, how much news there was by then. */
  readonly #positions = new Map<string, number>();
  readonly #packing = setInterval(() => packIfDue(this.repository), PACK_EVERY_MS).unref();
  #confinement: Promise<Confinement | undefined> | undefined;
  #mark: Lock | undefined;
  #stopped: string | undefined;
  #slots: Semaphore | undefined;

  constructor(
    { repository, store }: Workspace,
    { start, verdicts, isRejected, standing, book, withheld, isPrivate, notices, record }: RunStart,
    backend: Backend,
    models: MeteredModels,
    settings: RunSettings,
  ) {
    this.repository = repository;
    this.store = store;
    this.start = start;
    this.record = record;
    this.verdicts = verdicts;
    this.settings = settings;
    this.models = models;
    this.completes = completes(backend);
    this.book = book;
    this.notices = [...notices];
    this.blindness = new Blindness(book);
    this.post = new MessageBus(this);
    this.drift = new RunDrift(this);
    this.writer = BranchWriter.open(repository, record.run);
    if (isPrivate) this.writer.keepPrivate();
    this.writer.start(runBranch(record.run), startOf(record));
    if (record.watch) this.writer.start(snapshotBranch(record.run), start.head ?? "", "unlisted");
    // Recovery needs the record as soon as the run's branch can exist, and takes the branches that it implies for begun.
    this.writer.note(record);
    this.harness = new RunWires(this, standing);
    const blindfolds = this.blindness.isUsed ? new Blindfolds(start.records, this.blindness) : undefined;
    this.shared = new SharedField(repository, start, this.writer, isRejected, this.harness, blindfolds);
    this.harness.withheld(withheld);
  }

  /** A dispatch with its rights and its own scope, not yet started. */
  prepare(invocable: Invocable, grant: Grant, parent?: Dispatch): Dispatch {
    const { run, part } = this.record;
    if (!this.settings.supervised) requireUnheld(this.harness.standing, invocable.name, grant.field);
    const terms = parent
      ? admitChild(parent, invocable, grant)
      : admitRequest(this.book, this.start.field, invocable, grant);
    const id = newDispatchId(
      part ? `${run}-p${part.number}` : run,
      terms.agent,
      this.dispatches.map(({ member }) => member.id),
    );
    const rights = rightsOf(this.start.field, id, invocable, grant, parent?.member.rights);
    const member = {
      id,
      run,
      invocable: invocable.name,
      branch: dispatchBranch(id),
      field: grant.field,
      rights: withinPolicies(rights, this.start.field, terms),
      terms,
      guard: new Guard(this, terms, parent?.member.guard),
      parent: parent?.member,
      unseenEdits: new Set<string>(),
    };
    const { field, read, write, instruction, pattern, beside } = grant;
    const scope = {
      id,
      invocable: invocable.name,
      agent: terms.agent,
      run,
      field,
      read,
      write,
      instruction: instruction && redact(instruction, this.harness.secrets),
      pattern,
      beside: beside?.length ? beside : undefined,
      parent: parent?.member.id,
      part: parent ? undefined : part,
      completes: this.completes,
    };
    this.shared.setScope(id, writeChunk(scope, undefined));
    return new Dispatch(this, invocable, member, grant, parent);
  }

  launch(dispatch: Dispatch, life = (own: Dispatch): Promise<string | undefined> => own.once()): void {
    this.dispatches.push(dispatch);
    dispatch.parent?.children.push(dispatch);
    this.record.dispatches.push(dispatch.record);
    this.writer.start(dispatch.member.branch, this.start.head ?? "");
    this.writer.note(this.record);
    this.blindness.joined(dispatch.member);
    if (this.#stopped) dispatch.stop(this.#stopped);
    const noted = noteRequest(dispatch);
    // What an agent is asked and told is in the ledger before it starts.
    const afterNote = (own: Dispatch): Promise<string | undefined> =>
      noted ? this.barrier.during(noted).then(() => life(own)) : life(own);
    dispatch.start(afterNote, this.#slotsOf(dispatch));
  }

  /** Notes that a dispatch has committed its view, by saying so or by ending. */
  committed(member: Member): void {
    const side = this.blindness.sideOf(member);
    if (!side || side.committed.done) return;
    side.committed.settle();
    this.barrier.wrote();
  }

  /** A service never ends, so it cannot be made to take turns. */
  #slotsOf({ parent, invocable }: Dispatch): Semaphore | undefined {
    // A person's write starts no process, and waits for none.
    if (invocable.executable.length === 0) return undefined;
    const { parallel } = this.settings;
    if (parent) {
      parent.slots ??= new Semaphore(this.harness.parallelism(LIMITS.fanOut, parent.member));
      return parent.slots;
    }
    if (parallel !== undefined) this.#slots ??= new Semaphore(this.harness.parallelism(parallel));
    return this.#slots;
  }

  /** Lets other commands see that it is running. */
  announce(): void {
    commitRecord(this.writer, this.record);
  }

  idOf(commit: GraphCommit | undefined): Promise<string> | string {
    return commit ? this.writer.durable(commit) : (this.start.head ?? "");
  }

  /** Names the field as it is at the time of the call. */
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
    this.unconfined = await (await import("@fieldwork/safety/unconfined")).Unconfined.begin(this);
    return undefined;
  }

  get isStopped(): boolean {
    return this.#stopped !== undefined;
  }

  stop(reason: string): void {
    this.#stopped ??= reason;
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
    await this.unconfined?.end();
    this.#mark?.release();
    const unrecorded = await this.post.close();
    if (unrecorded) this.notices.push(`Some messages could not be recorded, and were not delivered: ${unrecorded}`);
    await this.harness.settle();
    const unfiled = await closeRun(this.repository, this.writer, this.record, {
      audit: () => this.harness.audit(),
      isWorthRecording: this.isWorthRecording,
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
