import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core/errors";
import { randomName } from "@fieldwork/git/random-name";
import { isFieldworkBranch, Remote } from "@fieldwork/git/remote";
import type { RunSettings } from "@fieldwork/runtime/live-run";
import { confinementFault } from "@fieldwork/runtime/process/confine";
import { cloneId } from "@fieldwork/safety/ledger";
import { chooseBackend, weightsFolder } from "@fieldwork/workspace/models/backend";
import { inWorkspace, type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { DelayedError, type Job, UnrecoverableError, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import pLimit from "p-limit";
import { Board, isOpen, missingParts, postings, queueBranch } from "./board.ts";
import { claimClone } from "./clone.ts";
import { addressOf } from "./collect.ts";
import { ENDLESS, heldData, Jobs, UNCHECKED } from "./jobs.ts";
import { type Bench, followTrusted, type PartEvent, workOn } from "./part.ts";
import { type Address, connect, queueName, RECONNECTING } from "./redis.ts";
import { type Allowed, Declined } from "./trust.ts";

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

function allowedBy(workspace: Workspace, options: WorkerOptions, branch: string | undefined): Allowed {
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
export async function work(cwd: string, options: WorkerOptions): Promise<void> {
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
    const board = new Board(repository, new Remote(repository, remote.name), options.transcripts);
    const settings = { builtIns, client, engine, confine, onEvent };
    const bench: Bench = { board, allowed, settings, signal, pollMs: lease * 500, tell: onWork };
    const name = await queueName(repository, await followTrusted(bench, listing));
    // The index is built now, so that the first job does not wait for it.
    await inWorkspace(repository.root, async () => undefined);
    const [worker, trusts, model] = [cloneId(repository, "create"), allowed.branch, allowed.backend];
    const fault = confine !== false && confinementFault();
    if (fault) onWork({ type: "notice", message: `The programs of ${trusts} will run unconfined here: ${fault}.` });
    const ready = (): void =>
      onWork({ type: "ready", worker, queue: address.shown, remote: remote.name, trusts, model });
    await serve(bench, { redis, address, name, leaseMs: lease * 1000 }, ready, (message) =>
      onWork({ type: "notice", message }),
    );
    lock.release();
  } finally {
    redis.disconnect();
  }
}

async function serve(
  bench: Bench,
  { redis, address, name, leaseMs }: { redis: Redis; address: Address; name: string; leaseMs: number },
  onReady: () => void,
  notify: (message: string) => void,
): Promise<void> {
  const { board, signal } = bench;
  const jobs = new Jobs(redis, name);
  // A clone's id would outlive the process.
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
    const { data } = heldData.safeParse(job.data);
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
      await workOn(bench, part, { failed: job.attemptsMade, stalled: job.stalledCounter, hasOthers });
    } catch (error) {
      if (error instanceof Declined) {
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
    ...UNCHECKED,
    name: self,
    lockDuration: leaseMs,
    stalledInterval: Math.min(leaseMs / 2, LOOK_MS),
    maxStalledCount: ENDLESS,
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
      if (!signal.aborted && redis.status === "ready") await sweep(board, jobs, complain).catch(complain);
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
    // The lease is there for when this fails.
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
async function sweep(board: Board, jobs: Jobs, complain: (error: unknown) => void): Promise<void> {
  const listing = await board.remote.list();
  const posted = postings(listing);
  const orders = [...posted.keys()].flatMap((run) => (isOpen(listing, run) ? queueBranch(run, "order") : []));
  // One fetch for all. If an order has gone meanwhile, they are fetched one by one below.
  await board.take(listing, orders).catch(() => undefined);
  for (const [run, branches] of posted) {
    if (!isOpen(listing, run)) await board.clear(branches.keys());
    const ordered = await board.order(listing, run).catch(complain);
    if (!ordered) continue;
    const missing = missingParts(listing, ordered);
    // With every part there, any of its jobs closes the run.
    await jobs.offer(run, missing.length > 0 ? missing : [1]);
  }
}
