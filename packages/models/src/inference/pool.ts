import { availableParallelism } from "node:os";
import type { Ability } from "../catalog.ts";
import { type InferenceJob, type ModelInput, type ModelSource, type PartInput, requireAnswer } from "./messages.ts";
import { ModelThread } from "./thread.ts";

const MAX_THREADS = 4;

/** A job is short enough for other calls to get their turn, and long enough to outlast a busy event loop. */
const INPUTS_PER_JOB: Record<Ability, number> = { embed: 16, judge: 4 };

/** Each thread must load the embedder, so another is started only after this many jobs per running thread. */
const JOBS_PER_THREAD = 4;

interface Task {
  job: InferenceJob;
  resolve(answers: Float32Array[]): void;
  reject(reason: unknown): void;
}

/**
 * Shares a few threads between calls, which take turns so that a short one never waits for the end of a long one.
 * Any thread embeds. The judge is too large to copy, so each thread holds some of its layers, and a pair passes through all.
 */
export class ThreadPool {
  private readonly size = Math.min(availableParallelism(), MAX_THREADS);
  private readonly threads: ModelThread[] = [];
  private readonly calls: Task[][] = [];
  private readonly busy = new Map<number, Task>();
  private readonly loading = new Set<ModelSource>();
  private embedJobs = 0;
  private closed: { reason: unknown } | undefined;

  /** Takes inputs by key, and gives a promise for each under the same key. */
  run(source: ModelSource, inputs: Map<string, ModelInput>): Map<string, Promise<Float32Array>> {
    if (this.closed) throw this.closed.reason;
    const promised = new Map<string, Promise<Float32Array>>();
    if (inputs.size === 0) return promised;
    const parts = source.ability === "judge" ? this.size : 1;
    const jobOf = (index: number, items: PartInput[]): InferenceJob => ({
      ...source,
      part: { index, of: parts },
      inputs: items,
    });
    const tasks: Task[] = [];
    const entries = [...inputs];
    // A short call is cut into smaller jobs, so that it too keeps every thread busy.
    const perJob = Math.min(INPUTS_PER_JOB[source.ability], Math.ceil(entries.length / parts ** 2));
    while (entries.length > 0) {
      const batch = entries.splice(0, perJob);
      const first = batch.map(([, input]) => input);
      let done = new Promise<Float32Array[]>((resolve, reject) =>
        tasks.push({ job: jobOf(0, first), resolve, reject }),
      );
      for (let index = 1; index < parts; index++) done = done.then((states) => this.queued(jobOf(index, states)));
      for (const [index, [key]] of batch.entries())
        promised.set(
          key,
          done.then((answers) => requireAnswer(answers[index])),
        );
    }
    if (source.ability === "embed") this.embedJobs += tasks.length;
    this.calls.push(tasks);
    // Empty jobs make the parts load side by side. A part that cannot load fails the real job too.
    for (let index = 1; index < parts && !this.loading.has(source); index++)
      this.queued(jobOf(index, [])).catch(() => undefined);
    this.loading.add(source);
    this.assign();
    return promised;
  }

  async close(reason: unknown): Promise<void> {
    this.closed = { reason };
    for (const task of [...this.calls.splice(0).flat(), ...this.busy.values()]) task.reject(reason);
    await Promise.all(this.threads.map((thread) => thread.stop()));
  }

  private queued(job: InferenceJob): Promise<Float32Array[]> {
    return new Promise((resolve, reject) => {
      if (this.closed) throw this.closed.reason;
      this.calls.push([{ job, resolve, reject }]);
      this.assign();
    });
  }

  private assign(): void {
    for (let place = 0; place < this.size; place++) {
      const suits = ([task]: Task[]): boolean =>
        task?.job.ability === "embed" ? this.embedJobs > place * JOBS_PER_THREAD : task?.job.part.index === place;
      const at = this.busy.has(place) ? -1 : this.calls.findIndex(suits);
      const [call] = at < 0 ? [] : this.calls.splice(at, 1);
      const task = call?.shift();
      if (!call || !task) continue;
      if (call.length > 0) this.calls.push(call);
      this.perform(place, task).catch(task.reject);
    }
  }

  private async perform(place: number, task: Task): Promise<void> {
    // The native runtime reads this from the process, where a thread cannot set it.
    if (task.job.runtime.folder) process.env.ORT_DISABLE_TELEMETRY ??= "1";
    const known = this.threads[place];
    const thread = known && !known.hasEnded ? known : new ModelThread();
    this.threads[place] = thread;
    this.busy.set(place, task);
    await thread.run(task.job).then(task.resolve, task.reject);
    this.busy.delete(place);
    this.assign();
  }
}
