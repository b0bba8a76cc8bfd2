import type { LiveRun, RunEvent } from "@fieldwork/runtime/live-run";
import { wiresIn } from "@fieldwork/safety/live/run-wires";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import type { JobData } from "./job-queue.ts";
import { isWanted } from "./queue-remote.ts";
import type { WorkerContext } from "./worker-context.ts";

/** Keeps a running part in touch with the remote: its trips go out at once, others' come in, and it ends if it is not wanted. */
export class RemotePoller {
  /** Aborted when the worker stops, when the run is cancelled, or when another worker has delivered the part. */
  readonly signal: AbortSignal;
  readonly #unwanted = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #live: LiveRun | undefined;
  #polling: Promise<void> = Promise.resolve();
  #isDue = false;

  constructor(
    private readonly context: WorkerContext,
    private readonly job: JobData,
  ) {
    this.signal = AbortSignal.any([context.signal, this.#unwanted.signal]);
    this.#timer = setInterval(() => this.#pollSoon(), context.pollMs);
  }

  follow(live: LiveRun): void {
    this.#live = live;
  }

  readonly onEvent = (event: RunEvent): void => {
    if (event.type === "trip") this.#pollSoon();
    this.context.settings.onEvent(event);
  };

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#polling;
  }

  #pollSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    // The work goes on while the remote is away. Delivering it does all this again, and tells of a failure.
    this.#polling = this.#polling.then(() => this.#poll()).catch(() => undefined);
  }

  async #poll(): Promise<void> {
    this.#isDue = false;
    const { queueRemote } = this.context;
    const listing = await queueRemote.remote.list();
    if (!isWanted(listing, this.job.run, this.job.part)) this.#unwanted.abort();
    await queueRemote.shareLedger(listing);
    if (this.#live) wiresIn(this.#live).registry = await readTripRegistry(queueRemote.repository);
  }
}
