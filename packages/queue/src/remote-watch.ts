import type { LiveRun, RunEvent } from "@fieldwork/runtime/live-run";
import { readStanding } from "@fieldwork/safety/ledger";
import { isWanted } from "./board.ts";
import type { JobData } from "./jobs.ts";
import type { Bench } from "./part.ts";

/** Keeps a running part in touch with the remote: its trips go out at once, others' come in, and it ends if it is not wanted. */
export class RemoteWatch {
  /** Aborted when the worker stops, when the run is cancelled, or when another worker has delivered the part. */
  readonly signal: AbortSignal;
  readonly #bench: Bench;
  readonly #job: JobData;
  readonly #unwanted = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #live: LiveRun | undefined;
  #looking: Promise<void> = Promise.resolve();
  #waiting = false;

  constructor(bench: Bench, job: JobData) {
    this.#bench = bench;
    this.#job = job;
    this.signal = AbortSignal.any([bench.signal, this.#unwanted.signal]);
    this.#timer = setInterval(() => this.#lookSoon(), bench.pollMs);
  }

  follow(live: LiveRun): void {
    this.#live = live;
  }

  readonly onEvent = (event: RunEvent): void => {
    if (event.type === "trip") this.#lookSoon();
    this.#bench.settings.onEvent(event);
  };

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#looking;
  }

  #lookSoon(): void {
    if (this.#waiting) return;
    this.#waiting = true;
    // The work goes on while the remote is away. Delivering it does all this again, and tells of a failure.
    this.#looking = this.#looking.then(() => this.#look()).catch(() => undefined);
  }

  async #look(): Promise<void> {
    this.#waiting = false;
    const { board } = this.#bench;
    const listing = await board.remote.list();
    if (!isWanted(listing, this.#job.run, this.#job.part)) this.#unwanted.abort();
    await board.shareLedger(listing);
    if (this.#live) this.#live.harness.standing = await readStanding(board.repository);
  }
}
