import { type Job, Queue } from "bullmq";
import type { Redis } from "ioredis";
import * as z from "zod";
import { RUN_ID } from "../run/names.ts";
import { MOST_PARTS } from "./order.ts";
import { isRefusal } from "./redis.ts";

/** All that Redis holds. It points at an order on the remote, so whoever can only write to Redis can start nothing. */
export const jobData = z.strictObject({
  run: z.string().regex(new RegExp(`^${RUN_ID.source}$`)),
  part: z.int().min(1).max(MOST_PARTS),
});

export type JobData = z.infer<typeof jobData>;

/** BullMQ is not to give up on a job: a worker does that, where it can leave the reason on the remote. */
export const ENDLESS = 1_000_000;

/** BullMQ's check warns of an eviction policy on every connection, and an evicted job is put back like any lost one. */
export const UNCHECKED = { skipVersionCheck: true };

const idOf = ({ run, part }: JobData): string => `${run}-${part}`;

/** One workspace's queue. The remote knows what is done, so Redis keeps no finished job and may forget any other. */
export class Jobs {
  readonly #queue: Queue<unknown>;
  readonly #db: string;

  constructor(redis: Redis, name: string) {
    this.#db = String(redis.options.db ?? 0);
    this.#queue = new Queue(name, {
      ...UNCHECKED,
      connection: redis,
      streams: { events: { maxLen: 100 } },
      defaultJobOptions: {
        attempts: ENDLESS,
        backoff: { type: "fixed", delay: 5000, jitter: 0.5 },
        removeOnComplete: true,
        removeOnFail: true,
        stackTraceLimit: 0,
      },
    });
    // Whoever sends a command hears of its failure.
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
    const listed = await this.#queue
      .getWorkers()
      .catch((error) => (isRefusal(error) ? undefined : Promise.reject(error)));
    // BullMQ lists the clients of every database, and gives one row without any where the command is unknown.
    if (!listed?.every(({ db }) => db !== undefined)) return this.#queue.getActiveCount();
    return listed.filter(({ db }) => db === this.#db).length;
  }
}
