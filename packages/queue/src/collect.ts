import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, oneLine, plural } from "@fieldwork/core";
import { Remote, type RemoteListing, type Repository, treeChanges } from "@fieldwork/git";
import { moveRefs } from "@fieldwork/git/refs/refs";
import { dropRunningRecord } from "@fieldwork/ledger/file-record";
import { findRuns, findTarget, requireTarget } from "@fieldwork/ledger/find-runs";
import { runBranch, runningRef, runRecordPath } from "@fieldwork/ledger/names";
import { startOf } from "@fieldwork/ledger/run-record";
import { headingOf, type RunOptions, type RunResult } from "@fieldwork/runtime/run";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import { showTrip } from "@fieldwork/safety/trips/trip";
import { sync } from "@fieldwork/sharing/sync";
import { ownSetting } from "@fieldwork/workspace/settings";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Redis } from "ioredis";
import { closeQueued } from "./close.ts";
import { JobQueue } from "./job-queue.ts";
import type { QueuedRun } from "./order.ts";
import { isOpen, missingParts, QueueRemote, queueBranchesByRun } from "./queue-remote.ts";
import { addressOf, connect, queueName, type RedisAddress } from "./redis.ts";

export interface WaitOptions extends Pick<RunOptions, "signal" | "onEvent"> {
  /** The URL of Redis. True stands for the one in the user's settings. */
  queue?: string | true;
  remote?: string;
  /** For how many seconds it waits while no worker can be seen. */
  wait?: number;
}

const WAIT_SECONDS = 60;
/** A worker that is just connecting is not worth a warning. */
const GRACE_MS = 1000;
const ASK_REDIS_MS = 250;
/** The remote is asked when a job has gone, and otherwise this often. */
const ASK_REMOTE_MS = 5000;
/** A restart of Redis loses a job once. A job that vanishes this often without a result is being dropped by workers. */
const MOST_LOSSES = 5;

export async function openJobQueue(
  { repository, remote }: QueueRemote,
  redis: Redis,
  commit: string,
): Promise<JobQueue> {
  // The queue is named after the first commit, which a shallow clone lacks.
  await remote.deepenUntil(async () => false);
  return new JobQueue(redis, await queueName(repository, commit));
}

function unfinished({ record, order }: QueuedRun, missing: readonly number[], why: string): FieldworkError {
  const { run } = record;
  const done = `${order.parts.length - missing.length} of ${plural(order.parts.length, "part")} done`;
  return new FieldworkError("DISPATCH_FAILED", `${why}Run ${run} stays queued, with ${done}.`, {
    hint: [
      "Start a worker in a clone of this repository: fieldwork worker --queue <url>",
      `Then wait for the result: fieldwork collect ${run} --queue <url>`,
      `Or end it with the parts that are done: fieldwork collect ${run} --cancel`,
    ].join("\n"),
    details: { run: headingOf(record), missing },
  });
}

/** Follows a queued run to its end, and puts back whatever jobs Redis forgets meanwhile. */
export async function awaitRun(
  workspace: Workspace,
  queueRemote: QueueRemote,
  queued: QueuedRun,
  { jobs, address }: { jobs: JobQueue; address: RedisAddress },
  { signal, onEvent, wait = WAIT_SECONDS }: WaitOptions,
): Promise<RunResult> {
  const { run } = queued.record;
  const { length } = queued.order.parts;
  const told = new Set<string>();
  const tell = (notice: string): unknown =>
    told.has(notice) || (told.add(notice) && onEvent({ type: "queue", notice }));
  let missing = queued.order.parts.map((_, at) => at + 1);
  let [listedAt, attendedAt] = [0, Date.now()];
  let listing: RemoteListing | undefined;
  let [gone, losses]: [number[], number] = [missing, -1];
  for (; !signal.aborted; await sleep(ASK_REDIS_MS)) {
    let absence: string | undefined;
    if (gone.length > 0 || Date.now() - listedAt > ASK_REMOTE_MS) {
      const failed = (error: unknown): undefined => void (signal.aborted || tell(address.explain(error)));
      listing = await queueRemote.remote.list().catch(failed);
      listedAt = Date.now();
      const left = listing ? missingParts(listing, queued) : missing;
      if (listing && left.length === 0) return fetchResult(workspace, queueRemote, listing, run);
      if (left.length < missing.length) tell(`Done: ${length - left.length} of ${plural(length, "part")}.`);
      missing = left;
    }
    const lost = listing ? gone.filter((part) => missing.includes(part)) : [];
    if (lost.length > 0 && ++losses >= MOST_LOSSES) {
      const why = `The workers take the jobs, but seem to have another remote than ${queueRemote.remote.name} (see --remote). `;
      throw unfinished(queued, missing, why);
    }
    if (!listing) absence = `${queueRemote.remote.name} does not answer.`;
    gone = [];
    try {
      await jobs.offer(run, lost);
      const found = await jobs.find(run, missing);
      if (listing) gone = missing.filter((_, at) => !found[at]);
      for (const job of found)
        if (job?.failedReason) tell(`A worker will try again: ${oneLine(job.failedReason, 400)}`);
      if ((await jobs.workers()) === 0) absence = `No worker for this repository is connected to ${address.shown}.`;
    } catch (error) {
      losses = -1;
      absence = address.describeFailure(error);
    }
    if (!absence) attendedAt = Date.now();
    else if (Date.now() - attendedAt >= wait * 1000) throw unfinished(queued, missing, `${absence} `);
    else if (Date.now() - attendedAt >= GRACE_MS) tell(`${absence} Waiting for up to ${plural(wait, "second")}.`);
  }
  throw unfinished(queued, missing, "");
}

/** Version 0.1 began a queued run's branch with its record, from which the result would seem to have diverged. */
async function moveRecordAside(repository: Repository, run: string): Promise<void> {
  const [found] = await findRuns(repository, (id) => id === run);
  const ref = `refs/heads/${runBranch(run)}`;
  const tip = await repository.commitOf(ref);
  if (!found || !tip || (await repository.commitOf(`${tip}^`)) !== startOf(found.record)) return;
  const [change, ...more] = await treeChanges(repository, startOf(found.record), tip);
  if (change?.path !== runRecordPath(run) || more.length > 0) return;
  await moveRefs(repository, [
    { ref: runningRef(run), to: tip },
    { ref, from: tip, to: startOf(found.record) },
  ]);
}

/** Closes the run if nobody has, and fetches it with the ledger. */
async function fetchResult(
  workspace: Workspace,
  queueRemote: QueueRemote,
  listing: RemoteListing,
  run: string,
): Promise<RunResult> {
  const { repository, remote } = queueRemote;
  await moveRecordAside(repository, run);
  await closeQueued(workspace, queueRemote, listing, run);
  const { held } = await sync(workspace, remote.name, { only: [run] });
  await queueRemote.forget([`fieldwork/queue/${run}`]);
  const { record } = await requireTarget(repository, run);
  if (record.status === "running") {
    const own = held.find(({ branch, reason }) => branch === runBranch(run) && reason !== "running");
    throw own
      ? new FieldworkError("CONFLICT", `${own.branch} ${own.message}.`, { hint: own.hint })
      : new FieldworkError("NOT_FOUND", `${remote.name} has neither the order nor the result of run ${run}.`, {
          hint: `Name its remote with --remote. If it was deleted there, drop it here: git branch -D ${runBranch(run)}`,
        });
  }
  await dropRunningRecord(repository, run);
  const { trips } = await readTripRegistry(repository);
  return {
    run: headingOf(record),
    dispatches: record.dispatches,
    trips: trips.filter(({ report }) => record.trips?.includes(report.trip)).map(showTrip),
    notices: record.queue?.notices ?? [],
  };
}

/** Fetches a queued run. With a queue it waits for the rest, and with `cancel` it ends the run with the parts that are done. */
export async function collect(
  workspace: Workspace,
  typed: string | undefined,
  options: WaitOptions & { cancel?: boolean },
): Promise<RunResult> {
  const { repository } = workspace;
  const queueRemote = new QueueRemote(repository, await Remote.choose(repository, options.remote));
  const listing = await queueRemote.remote.list();
  const run = await resolveRun(workspace, listing, typed);
  const queued = await queueRemote.readOrder(listing, run);
  const missing = queued ? missingParts(listing, queued) : [];
  if (!queued || missing.length === 0 || options.cancel) return fetchResult(workspace, queueRemote, listing, run);
  if (!(options.queue ?? ownSetting(workspace, "queue"))) throw unfinished(queued, missing, "");
  const address = addressOf(workspace, options.queue);
  const redis = await connect(address);
  try {
    const jobs = await openJobQueue(queueRemote, redis, startOf(queued.record));
    return await awaitRun(workspace, queueRemote, queued, { jobs, address }, options);
  } finally {
    redis.disconnect();
  }
}

/** By default this clone's last queued run. One that another clone queued goes by its whole id. */
async function resolveRun(
  { repository }: Workspace,
  listing: RemoteListing,
  typed: string | undefined,
): Promise<string> {
  const isLast = typed === undefined || typed === "last";
  const found = isLast
    ? (await findRuns(repository)).find(({ record }) => record.queue)
    : await findTarget(repository, typed);
  if (found?.record.queue) return found.record.run;
  if (!found && typed && (isOpen(listing, typed) || listing.branches.has(runBranch(typed)))) return typed;
  const open = [...queueBranchesByRun(listing).keys()].filter((run) => isOpen(listing, run));
  throw new FieldworkError(
    "NOT_FOUND",
    isLast ? "This clone has queued no run." : `There is no queued run "${typed}".`,
    {
      hint:
        open.length > 0
          ? `Open on the remote: ${open.join(", ")}.`
          : "Queue one with `fieldwork run triad --field <field> --queue <url>`.",
    },
  );
}
