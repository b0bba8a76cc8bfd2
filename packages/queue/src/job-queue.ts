import { RUN_ID } from "@fieldwork/ledger/names";
import { type Job, Queue } from "bullmq";
import type { Redis } from "ioredis";
import * as z from "zod";
import { MOST_PARTS } from "./order.ts";
import { isRefusal } from "./redis.ts";

/** All that Redis holds. It points at an order on the remote, so whoever can only write to Redis can start nothing. */
const jobData = z.strictObject({
  run: z.string().regex(new RegExp(`^${RUN_ID.source}$`)),
  part: z.int().min(1).max(MOST_PARTS),
});

export type JobData = z.infer<typeof jobData>;

/** A job also remembers the workers whose operators would not allow it. */
export const storedJobData = jobData.extend({ declined: z.array(z.string()).default([]) });

/** An idle worker speaks to Redis at least every ten seconds. */
const AWAKE_SECONDS = 30;

/** BullMQ must never give up on a job. A worker does that, because it can leave the reason on the remote. */
export const UNLIMITED_ATTEMPTS = 1_000_000;

/** BullMQ's check warns of an eviction policy on every connection, and an evicted job is put back like any lost one. */
export const SKIP_VERSION_CHECK = { skipVersionCheck: true };

const idOf = ({ run, part }: JobData): string => `${run}-${part}`;

/** One workspace's queue. The remote knows what is done, so Redis keeps no finished job and may forget any other. */
export class JobQueue {
  readonly #queue: Queue<unknown>;
  /** The jobs whose holders were not connected at the last look. */
  #orphans: string[] = [];

  constructor(
    private readonly redis: Redis,
    name: string,
  ) {
    this.#queue = new Queue(name, {
      ...SKIP_VERSION_CHECK,
      connection: redis,
      streams: { events: { maxLen: 100 } },
      defaultJobOptions: {
        attempts: UNLIMITED_ATTEMPTS,
        backoff: { type: "fixed", delay: 5000, jitter: 0.5 },
        removeOnComplete: true,
        removeOnFail: true,
        stackTraceLimit: 0,
      },
    });
    // A failed command already rejects its caller's promise.
    this.#queue.on("error", () => undefined);
  }

  /** Adds those of these jobs that Redis lacks: BullMQ ignores an id that it has. */
  async offer(run: string, parts: readonly number[]): Promise<void> {
    const jobs = parts.map((part) => ({ name: "part", data: { run, part }, opts: { jobId: idOf({ run, part }) } }));
    if (jobs.length > 0) await this.#queue.addBulk(jobs);
  }

  find(run: string, parts: readonly number[]): Promise<(Job<unknown> | undefined)[]> {
    return Promise.all(parts.map((part) => this.#queue.getJob(idOf({ run, part }))));
  }

  /** Where Redis will not list its clients, only the workers that hold a job can be counted. */
  async workers(): Promise<number> {
    return (await this.#connected())?.length ?? this.#queue.getActiveCount();
  }

  /** Whether any worker but these is at work, or awake to take a job. One that is frozen stays connected. */
  async hasWorkerBesides(names: readonly string[]): Promise<boolean> {
    const [connected = [], active] = await Promise.all([this.#connected(), this.#queue.getActive()]);
    return connected.some(
      ({ name, idle }) =>
        !names.includes(name) && (idle < AWAKE_SECONDS || active.some((job) => job?.processedBy === name)),
    );
  }

  /**
   * Ends the leases of the workers that are not connected at two looks in a row, whose jobs BullMQ then takes for
   * stalled. So a killed worker is not waited for like a slow one. A mistake costs only work done twice.
   */
  async releaseOrphans(own: string): Promise<void> {
    const active = await this.#queue.getActive();
    const names = active.length > 0 ? (await this.#connected())?.map(({ name }) => name) : undefined;
    const before = this.#orphans;
    // A list of workers that lacks this one is incomplete, and proves nothing.
    const orphans = names?.includes(own) ? active.filter((job) => job && !names.includes(job.processedBy ?? "")) : [];
    this.#orphans = orphans.flatMap(({ id }) => id ?? []);
    for (const id of this.#orphans) if (before.includes(id)) await this.redis.del(`${this.#queue.toKey(id)}:lock`);
  }

  /** Undefined where Redis will not list its clients. `idle` is in seconds. */
  async #connected(): Promise<{ name: string; idle: number }[] | undefined> {
    const listed = await this.#queue
      .getWorkers()
      .catch((error) => (isRefusal(error) ? undefined : Promise.reject(error)));
    // BullMQ lists the clients of every database, and gives one row without any where the command is unknown.
    if (!listed?.every(({ db }) => db !== undefined)) return undefined;
    return listed
      .filter(({ db }) => db === String(this.redis.options.db ?? 0))
      .map(({ rawname = "", idle }) => ({ name: rawname.replace(/^.*:w:/, ""), idle: Number(idle) }));
  }
}
