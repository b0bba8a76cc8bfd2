import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core";
import { isFieldworkBranch, Remote, randomName } from "@fieldwork/git";
import type { RunSettings } from "@fieldwork/runtime/live-run";
import { confinementFault } from "@fieldwork/runtime/process/confine";
import { cloneId } from "@fieldwork/safety/trips/ledger";
import { chooseBackend, requireNotAgent, weightsFolder } from "@fieldwork/workspace/models/backend";
import { inWorkspace, type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { DelayedError, type Job, UnrecoverableError, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import pLimit from "p-limit";
import { claimClone } from "./clone.ts";
import { JobQueue, SKIP_VERSION_CHECK, storedJobData, UNLIMITED_ATTEMPTS } from "./job-queue.ts";
import { isOpen, missingParts, QueueRemote, queueBranch, queueBranchesByRun } from "./queue-remote.ts";
import { addressOf, connect, queueName, RECONNECTING, type RedisAddress } from "./redis.ts";
import { checkOutTrusted, runJob } from "./run-job.ts";
import { DeclinedError, type WorkerPermissions } from "./trust.ts";
import type { PartEvent, WorkerContext } from "./worker-context.ts";

export type WorkerEvent =
  | PartEvent
  | { type: "ready"; worker: string; queue: string; remote: string; trusts: string; model: string }
  | { type: "notice"; message: string };

export interface WorkerOptions extends RunSettings {
  queue?: string;
  remote?: string;
  trust?: string;
  model?: string;
  with?: string[];
  path?: string[];
  /** The longest timeout that an order may set. */
  timeoutMs?: number;
  /** For how many seconds a silent worker keeps its job. */
  lease?: number;
  transcripts?: boolean;
  signal: AbortSignal;
  onWork(event: WorkerEvent): void;
}

const LEASE_SECONDS = 30;
const LONGEST_LEASE_SECONDS = 86_400;
const TIMEOUT_MS = 3_600_000;
const HAND_BACK_MS = 2000;
/** How often an idle worker looks for a dead one's job, and how long it leaves one that it declined to the others. */
const LOOK_MS = 1500;

function allowedBy(workspace: Workspace, options: WorkerOptions, branch: string | undefined): WorkerPermissions {
  requireNotAgent(workspace, options.model, "A worker");
  if (!branch || isFieldworkBranch(branch))
    throw new FieldworkError(
      "USAGE",
      branch
        ? `${branch} holds unreviewed work, which no worker may trust.`
        : "The remote has no default branch to trust.",
      {
        hint: "Name one of your own with --trust, after pushing it.",
      },
    );
  return {
    branch,
    backend: chooseBackend(workspace, options.model),
    with: options.with ?? [],
    env: options.env ?? [],
    paths: (options.path ?? []).map((path) => workspacePath(workspace, path)),
    talk: options.talk === true,
    timeoutMs: options.timeoutMs ?? TIMEOUT_MS,
  };
}

/** Takes jobs, one at a time, until the signal. */
export async function runWorker(cwd: string, options: WorkerOptions): Promise<void> {
  const { builtIns, client, engine, confine, onEvent, signal, onWork, lease = LEASE_SECONDS } = options;
  if (lease < 1 || lease > LONGEST_LEASE_SECONDS)
    throw new FieldworkError("USAGE", `--lease must be from 1 to ${LONGEST_LEASE_SECONDS} seconds.`);
  const { address, outer, remote, listing, allowed } = await inWorkspace(cwd, async (workspace) => {
    const address = addressOf(workspace, options.queue);
    const remote = await Remote.choose(workspace.repository, options.remote);
    const listing = await remote.list();
    // The operator's folder of weights is named from their checkout, which is not where the jobs run.
    const weights = weightsFolder(workspace);
    if (weights) process.env.FIELDWORK_MODELS_DIR = weights;
    const allowed = allowedBy(workspace, options, options.trust ?? listing.trunk);
    return { address, outer: workspace.repository, remote, listing, allowed };
  });
  const redis = await connect(address);
  try {
    const { repository, lock } = await claimClone(outer, remote);
    const queueRemote = new QueueRemote(repository, new Remote(repository, remote.name), options.transcripts);
    const settings = { builtIns, client, engine, confine, onEvent };
    const context: WorkerContext = { queueRemote, allowed, settings, signal, pollMs: lease * 500, tell: onWork };
    const name = await queueName(repository, await checkOutTrusted(context, listing));
    // The index is built now, so that the first job does not wait for it.
    await inWorkspace(repository.root, async () => undefined);
    const [worker, trusts, model] = [cloneId(repository, "create"), allowed.branch, allowed.backend];
    const notify = (message: string): void => onWork({ type: "notice", message });
    const fault = confine !== false && confinementFault();
    if (fault) notify(`The programs of ${trusts} will run unconfined here: ${fault}.`);
    const ready = (): void =>
      onWork({ type: "ready", worker, queue: address.shown, remote: remote.name, trusts, model });
    await serve(context, { redis, address, name, leaseMs: lease * 1000 }, ready, notify);
    lock.release();
  } finally {
    redis.disconnect();
  }
}

async function serve(
  context: WorkerContext,
  { redis, address, name, leaseMs }: { redis: Redis; address: RedisAddress; name: string; leaseMs: number },
  onReady: () => void,
  notify: (message: string) => void,
): Promise<void> {
  const { queueRemote, signal } = context;
  const jobs = new JobQueue(redis, name);
  // The name is random because it must identify this process, which the clone's id would outlive.
  const self = randomName(10);
  let last = "";
  const complain = (error: unknown): void => {
    const message = address.explain(error);
    if (message !== last && !signal.aborted) notify(message);
    last = message;
  };
  // Jobs and sweeps share the clone, so they take turns.
  const inTurn = pLimit(1);

  async function take(job: Job<unknown>, token?: string): Promise<void> {
    const { data } = storedJobData.safeParse(job.data);
    if (!data) {
      notify("Dropped a job that names no part of a run.");
      throw new UnrecoverableError("It names no part of a run.");
    }
    const { declined, ...part } = data;
    const hasOthers = (): Promise<boolean> => jobs.hasWorkerBesides([...declined, self]);
    const leave = async (): Promise<never> => {
      await job.moveToDelayed(Date.now() + LOOK_MS, token);
      throw new DelayedError();
    };
    if (declined.includes(self) && (await hasOthers())) return leave();
    try {
      signal.throwIfAborted();
      await runJob(context, part, { failed: job.attemptsMade, stalled: job.stalledCounter, hasOthers });
    } catch (error) {
      if (error instanceof DeclinedError) {
        notify(`${part.run}: left part ${part.part} to the other workers. ${error.message}`);
        await job.updateData({ ...part, declined: [...declined, self] });
        return leave();
      }
      complain(error);
      if (!signal.aborted) throw new Error(address.explain(error));
      // Without Redis the job comes back all the same, when its lease runs out.
      await Promise.race([job.moveToWait(token), sleep(HAND_BACK_MS, undefined, { ref: false })]);
      throw new WaitingError();
    }
  }

  const worker = new Worker<unknown>(name, (job, token) => inTurn(() => take(job, token)), {
    connection: { url: address.url, ...RECONNECTING, maxRetriesPerRequest: null },
    ...SKIP_VERSION_CHECK,
    name: self,
    lockDuration: leaseMs,
    stalledInterval: Math.min(leaseMs / 2, LOOK_MS),
    maxStalledCount: UNLIMITED_ATTEMPTS,
    runRetryDelay: 1000,
  });
  // A lost lock ends nothing here: the work goes on, and counts if it reaches the remote first.
  worker.on(
    "error",
    (error) => redis.status !== "ready" || /\block\b|^Missing key/.test(error.message) || complain(error),
  );

  let isDue = false;
  const sweepSoon = (): void => {
    if (isDue || signal.aborted) return;
    isDue = true;
    void inTurn(async () => {
      isDue = false;
      if (!signal.aborted && redis.status === "ready") await sweep(queueRemote, jobs, complain).catch(complain);
    });
  };
  let isAway = false;
  redis.on("reconnecting", () => {
    if (!isAway) notify(`Redis at ${address.shown} has stopped answering. Work in hand goes on.`);
    isAway = true;
  });
  redis.on("ready", () => {
    isAway = false;
    notify(`Redis at ${address.shown} is back.`);
    sweepSoon();
  });
  const timer = setInterval(sweepSoon, leaseMs);
  const looking = setInterval(() => {
    // If this fails, the job is released anyway when its lease runs out.
    if (inTurn.activeCount === 0) jobs.releaseOrphans(self).catch(() => undefined);
  }, LOOK_MS);
  const stopped = signal.aborted ? Promise.resolve() : once(signal, "abort");
  try {
    await Promise.race([worker.waitUntilReady(), stopped]);
    onReady();
    sweepSoon();
    await stopped;
  } finally {
    clearInterval(timer);
    clearInterval(looking);
    await worker.pause(true);
    await inTurn(() => undefined);
    // An orderly close would wait for a Redis that is away, and nothing is in hand by now.
    await worker.close(true);
  }
}

/** Puts the remote's unfinished runs back in a Redis that has forgotten them, and tidies up after closed or withdrawn ones. */
async function sweep(queueRemote: QueueRemote, jobs: JobQueue, complain: (error: unknown) => void): Promise<void> {
  const listing = await queueRemote.remote.list();
  const posted = queueBranchesByRun(listing);
  const orders = [...posted.keys()].flatMap((run) => (isOpen(listing, run) ? queueBranch(run, "order") : []));
  // One fetch for all. If an order has gone meanwhile, they are fetched one by one below.
  await queueRemote.fetch(listing, orders).catch(() => undefined);
  for (const [run, branches] of posted) {
    if (!isOpen(listing, run)) await queueRemote.clear(branches.keys());
    const queued = await queueRemote.readOrder(listing, run).catch(complain);
    if (!queued) continue;
    const missing = missingParts(listing, queued);
    // With every part there, any of its jobs closes the run.
    await jobs.offer(run, missing.length > 0 ? missing : [1]);
  }
}
