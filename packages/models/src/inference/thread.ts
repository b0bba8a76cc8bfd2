import { Worker } from "node:worker_threads";
import type { InferenceJob, WorkerReply } from "./messages.ts";

/** One worker thread, which takes one job at a time and keeps the process alive only while it has one. */
export class ModelThread {
  private readonly worker: Worker;
  private settle: ((reply: WorkerReply) => void) | undefined;
  hasEnded = false;
  /** Settles when no native code is running in it. */
  private native: Promise<unknown> | undefined;

  constructor() {
    // The parent's flags may not suit a worker, and the streams are taken so that the runtime cannot print.
    this.worker = new Worker(new URL("./model-worker.js", import.meta.url), {
      execArgv: [],
      stdout: true,
      stderr: true,
    });
    const end = (error: string): void => {
      this.hasEnded = true;
      this.settle?.({ error });
    };
    this.worker.on("message", (reply: WorkerReply) => this.settle?.(reply));
    this.worker.on("error", (error) => end(error.message));
    this.worker.on("exit", () => end("the model's thread stopped"));
  }

  async run(job: InferenceJob): Promise<Float32Array[]> {
    this.worker.ref();
    const replied = new Promise<WorkerReply>((resolve) => {
      this.settle = resolve;
      this.worker.postMessage(job);
    });
    if (job.runtime.folder) this.native = replied;
    const reply = await replied;
    // A reply may arrive during `stop`, and the process must then stay alive until the thread has ended.
    if (!this.hasEnded) this.worker.unref();
    if ("error" in reply) throw new Error(reply.error);
    return reply.answers;
  }

  async stop(): Promise<void> {
    this.hasEnded = true;
    // Ending a thread in the middle of native code would abort the whole process.
    await this.native;
    await this.worker.terminate();
  }
}
