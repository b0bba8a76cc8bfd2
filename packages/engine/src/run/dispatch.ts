import { messageOf } from "@fieldwork/core/errors";
import type { Request } from "@fieldwork/core/protocol";
import type { Invocable } from "./invocables.ts";
import type { LiveRun } from "./live-run.ts";
import type { Member } from "./member.ts";
import type { Changed } from "./news.ts";
import { perform } from "./operations.ts";
import { InvocableProcess, type Launch } from "./process.ts";
import type { DispatchRecord } from "./record.ts";
import { serve } from "./serve.ts";

/** One invocable at work in a run. Under `watch` it may be several processes, one after another. */
export class Dispatch {
  readonly run: LiveRun;
  readonly invocable: Invocable;
  readonly member: Member;
  readonly record: DispatchRecord;
  readonly parent: Dispatch | undefined;
  readonly children: Dispatch[] = [];
  readonly stopping = new AbortController();
  /** Resolves when it is over, however it ended. */
  ended: Promise<void> = Promise.resolve();
  process: InvocableProcess | undefined;

  constructor(run: LiveRun, invocable: Invocable, member: Member, parent: Dispatch | undefined) {
    this.run = run;
    this.invocable = invocable;
    this.member = member;
    this.parent = parent;
    const { id, branch } = member;
    this.record = {
      id,
      invocable: invocable.name,
      branch,
      status: "running",
      commits: 0,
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

  /** Only what `watch` itself started is kept at work. A child has somebody waiting for its end. */
  get isService(): boolean {
    return this.run.record.watch === true && !this.parent;
  }

  /** What a service's children write is its own doing: were that news, it would dispatch them again for ever. */
  newsSince(position: number, scopes?: readonly string[]): Changed {
    const { shared } = this.run;
    const own = new Set(this.isService ? this.family : [this.member.id]);
    return shared.news.since(position, own, shared.field, shared.accessOf(this.member), scopes);
  }

  /** `life` runs its process, once or again and again, and says why it failed if it did. */
  start(life: (dispatch: Dispatch) => Promise<string | undefined>): void {
    this.report();
    this.ended = life(this)
      .catch((error) => {
        // Ctrl-C also ends the git commands that prepare a process, and their failure is not the cause.
        const { aborted, reason } = this.stopping.signal;
        return aborted && !this.process ? String(reason) : `could not be run: ${messageOf(error)}`;
      })
      .then((reason) => {
        Object.assign(this.record, reason ? { status: "failed", reason } : { status: "completed" });
        if (reason) for (const child of this.children) child.cancel("was cancelled when its parent failed");
        this.report();
        this.run.writer.note(this.run.record);
      });
  }

  /** Runs its process once, to its end. */
  async once(): Promise<string | undefined> {
    const { quiet } = this.run;
    quiet.joined(this.member.id);
    this.member.unseenEdits.clear();
    try {
      if (this.invocable.mode === "files") return await (await import("../files/work.ts")).workInCheckout(this);
      const process = await this.spawn(this.run.repository.root);
      await serve(process, (op, request) => perform(this, op, request));
      return process.failure;
    } finally {
      quiet.ended(this.member.id);
    }
  }

  /** `own` is the folder that it may write even though it is confined. */
  async spawn(cwd: string, own?: string): Promise<InvocableProcess> {
    const { executable, mode, timeoutMs, builtIn, inheritsInput } = this.invocable;
    const { settings } = this.run;
    const [program = "", ...args] = executable;
    const command = [
      program === "node" ? process.execPath : program,
      ...args,
      ...(mode === "files" ? [] : [this.member.id]),
    ];
    if (!builtIn) await settings.vet?.(this.invocable);
    const confinement = builtIn ? undefined : await this.run.confinement();
    if (!builtIn) this.record.confined = confinement !== undefined;
    const variables = { FIELDWORK_DISPATCH: this.member.id, FIELDWORK_CLIENT: settings.client };
    const launch: Launch = {
      cwd,
      timeoutMs,
      variables,
      passed: settings.env ?? [],
      inheritsInput,
      reopensOutput: !builtIn,
      confined: confinement !== undefined,
    };
    this.process = new InvocableProcess(confinement?.wrap(command, cwd, own) ?? command, launch);
    if (this.stopping.signal.aborted) this.process.stop(String(this.stopping.signal.reason));
    return this.process;
  }

  stop(reason: string): void {
    if (this.record.status !== "running") return;
    this.stopping.abort(reason);
    this.process?.stop(reason);
  }

  /** Ends it and its descendants on purpose, which is no failure of the run. What they wrote stays. */
  cancel(reason: string): void {
    if (this.record.status === "running" && !this.stopping.signal.aborted) this.record.cancelled = true;
    this.stop(reason);
    for (const child of this.children) child.cancel("was cancelled with its parent");
  }

  /** Counts the outcome of a write, and wakes whoever waits for one. */
  wrote({ commit, skipped }: { commit?: unknown; skipped?: string }): void {
    if (skipped === "rejected") this.record.rejected_before = (this.record.rejected_before ?? 0) + 1;
    if (!commit) return;
    this.record.commits++;
    this.run.quiet.wrote();
    this.report();
  }

  /** Waits off its clock. Under `watch` the clock then starts anew, since a service has no end to be timed. */
  idle<T>(work: Promise<T>): Promise<T> {
    return this.process?.idle(work, this.isService) ?? work;
  }

  report(progress?: Request<"progress">): void {
    this.run.settings.onEvent({ type: "dispatch", dispatch: this.record, progress });
  }
}
