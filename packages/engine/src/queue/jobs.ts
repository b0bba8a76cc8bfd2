import { type Job, Queue } from "bullmq";
import type { Redis } from "ioredis";
import * as z from "zod";
import { RUN_ID } from "../run/names.ts";
import { MOST_PARTS } from "./order.ts";

/** All that Redis holds. It points at an order on the remote, so whoever can only write to Redis can start nothing. */
export const jobData = z.strictObject({
  run: z.string().regex(new RegExp(`^${RUN_ID.source}$`)),
  part: z.int().min(1).max(MOST_PARTS),
});

export type JobData = z.infer<typeof jobData>;

/** BullMQ is not to give up on a job: a worker does that, where it can leave the reason on the remote. */
export const ENDLESS = 1_000_000;

const idOf = ({ run, part }: JobData): string => `${run}-${part}`;

/** One workspace's queue. The remote knows what is done, so Redis keeps no finished job and may forget any other. */
export class Jobs {
  readonly #queue: Queue<unknown>;

  constructor(redis: Redis, name: string) {
    this.#queue = new Queue(name, {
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

  /** Undefined where Redis does not let this user list its clients. */
  async workers(): Promise<number | undefined> {
    try {
      return await this.#queue.getWorkersCount();
    } catch (error) {
      if (error instanceof Error && error.message.startsWith("NOPERM")) return undefined;
      throw error;
    }
  }
}
