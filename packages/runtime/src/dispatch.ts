import { FieldworkError, messageOf, oneLine, type Request, type Results, redact } from "@fieldwork/core";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import { type DispatchRecord, isUnended, type Turns } from "@fieldwork/ledger/run-record";
import type { Changed } from "./field/change-log.ts";
import type { Grant, Member } from "./field/member.ts";
import type { Invocable } from "./invocables/invocable.ts";
import type { LiveRun } from "./live-run.ts";
import type { InvocableProcess } from "./process/invocable-process.ts";
import { keepOutput } from "./run-output.ts";
import type { Semaphore } from "./semaphore.ts";

/** One invocable at work in a run. Under `watch` it may be several processes, one after another. */
export class Dispatch {
  readonly record: DispatchRecord;
  readonly turns: Turns = { requests: 0, replies: 0, unanswered: 0, writes: 0 };
  readonly children: Dispatch[] = [];
  readonly stopping = new AbortController();
  /** Resolves when it is over, however it ended. */
  ended: Promise<void> = Promise.resolve();
  process: InvocableProcess | undefined;
  /** How many of its children may run at once. */
  slots: Semaphore | undefined;
  /** The last thing that it had to say to the person. */
  told: string | undefined;
  #isParked = false;

  constructor(
    readonly run: LiveRun,
    readonly invocable: Invocable,
    readonly member: Member,
    readonly grant: Grant,
    readonly parent: Dispatch | undefined,
  ) {
    const { id, branch } = member;
    this.record = {
      id,
      invocable: invocable.name,
      branch,
      status: "running",
      commits: 0,
      turns: this.turns,
      ...(member.agent !== invocable.name && { agent: member.agent }),
      ...(grant.pattern !== undefined && { pattern: grant.pattern }),
      ...(parent && { parent: parent.member.id }),
    };
  }

  get depth(): number {
    return (this.parent?.depth ?? 0) + 1;
  }

  /** Its id and those of its descendants. */
  get family(): string[] {
    return [this.member.id, ...this.children.flatMap(({ family }) => family)];
  }

  /** Whether `watch` keeps it running. A child is never a service, since its parent waits for its end. */
  get isService(): boolean {
    return this.run.record.watch === true && !this.parent;
  }

  /** Others' changes. A service's children count as itself, or their writes would make it dispatch them again for ever. */
  changesSince(position: number, scopes?: readonly string[]): Changed {
    const { shared } = this.run;
    const own = new Set(this.isService ? this.family : [this.member.id]);
    const { member } = this;
    const isOthers = (by: string | undefined, commit: GraphCommit): boolean =>
      !(by !== undefined && own.has(by)) && !shared.partialViewOf(member)?.commits.has(commit);
    return shared.changes.since(position, isOthers, shared.fieldOf(member), shared.accessOf(member), scopes);
  }

  /** Resolves once its siblings that run `invocable` have nothing more to do for now. */
  async follow(invocable: string): Promise<void> {
    const leaders = this.run.dispatches.filter(
      (other) =>
        other !== this && other.parent === this.parent && other.invocable.name === invocable && isUnended(other.record),
    );
    const rests = ({ member, ended }: Dispatch) =>
      Promise.race([ended, this.run.barrier.rests(member.id, this.member.id)]);
    if (leaders.length === 0) return;
    const resting = Promise.all(leaders.map(rests));
    if (leaders.every(({ record }) => record.status !== "pending")) return void (await this.idle(resting));
    // Where they take turns, it lends its own, and lets those that wait for a quiet field end theirs.
    const { slots } = this.parent ?? this.run;
    slots?.release();
    await this.idle(this.run.barrier.blockedOn(this.member.id, resting));
    void slots?.take(new AbortController().signal);
  }

  /** `life` runs its process, once or again and again, and says why it failed if it did. */
  start(life: (dispatch: Dispatch) => Promise<string | undefined>, slots: Semaphore | undefined): void {
    const queued = slots?.take(this.stopping.signal);
    const live = (): Promise<string | undefined> => {
      this.record.status = "running";
      this.report();
      for (const each of this.run.extensions) each.started?.(this);
      return life(this).finally(() => slots?.release());
    };
    if (queued) {
      this.record.status = "pending";
      this.report();
    }
    this.ended = (queued?.then((hasSlot) => (hasSlot ? live() : String(this.stopping.signal.reason))) ?? live())
      .catch((error) => {
        // Ctrl-C also ends the git commands that prepare a process, and their failure is not the cause.
        const { aborted, reason } = this.stopping.signal;
        return aborted && !this.process ? String(reason) : `could not be run: ${messageOf(error)}`;
      })
      .then(async (failure) => {
        const pending = this.run.extensions.flatMap((each) => each.ended?.(this) ?? []);
        if (pending.length > 0) await this.run.barrier.during(Promise.all(pending));
        const reason = this.#isParked
          ? String(this.stopping.signal.reason)
          : failure && redact(failure, this.run.secrets);
        Object.assign(
          this.record,
          reason ? { status: this.#isParked ? "parked" : "failed", reason } : { status: "completed" },
        );
        if (reason) for (const child of this.children) child.cancel("was cancelled when its parent failed");
        this.report();
        if (reason) keepOutput(this.run);
        this.run.writer.note(this.run.record);
      });
  }

  /** All that its agent is told before its task. */
  async briefing(isCreating = false): Promise<string> {
    const parts = await Promise.all(this.run.extensions.map((each) => each.briefing?.(this, isCreating)));
    return parts.filter(Boolean).join("\n\n");
  }

  stop(reason: string): void {
    if (!isUnended(this.record)) return;
    this.stopping.abort(reason);
    this.process?.stop(reason);
  }

  /** Ends its process and keeps its branch, until somebody has looked into it. False if it was ending anyway. */
  park(reason: string): boolean {
    if (!isUnended(this.record) || this.stopping.signal.aborted) return false;
    this.#isParked = true;
    this.stop(reason);
    return true;
  }

  /** Ends it and its descendants on purpose, which is no failure of the run. What they wrote stays. */
  cancel(reason: string): void {
    if (isUnended(this.record) && !this.stopping.signal.aborted) this.record.cancelled = true;
    this.stop(reason);
    for (const child of this.children) child.cancel("was cancelled with its parent");
  }

  /** Counts the outcome of a write, and wakes whoever waits for one. */
  wrote({ commit, skipped }: { commit?: unknown; skipped?: string }): void {
    if (skipped === "rejected") this.record.rejected_before = (this.record.rejected_before ?? 0) + 1;
    if (!commit) return;
    this.record.commits++;
    this.turns.writes++;
    this.run.barrier.wrote();
    this.report();
  }

  /** Waits without counting towards its timeout. A service's timeout then restarts. */
  idle<T>(work: Promise<T>): Promise<T> {
    return this.process?.idle(work, this.isService) ?? work;
  }

  report(progress?: Request<"progress">): void {
    const { onEvent } = this.run.settings;
    if (progress?.notice) {
      this.told = oneLine(progress.message, 200);
      onEvent({ type: "told", notice: `${this.invocable.name}: ${this.told}` });
    } else onEvent({ type: "dispatch", dispatch: this.record, progress });
  }

  /** Others' programs keep nothing between runs but what a person can review, so only a built-in has a cache. */
  async cache({ key, text }: Request<"cache">): Promise<Results["cache"]> {
    if (!this.invocable.builtIn) throw new FieldworkError("INVALID_REQUEST", "Only a built-in invocable has a cache.");
    const { memoryOf } = await import("@fieldwork/workspace/models/memory");
    const { repository, backend } = this.run;
    const memory = memoryOf(
      repository,
      this.member.agent,
      backend,
      repository.prefix,
      this.grant.field,
      this.grant.read,
    );
    if (text === undefined) return { text: await memory.load(key) };
    await memory.save(key, text);
    return {};
  }
}
