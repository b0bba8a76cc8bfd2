import { FieldworkError, firstOf, plural, redact, secretValues } from "@fieldwork/core";
import { type BranchTips, Remote, readLog } from "@fieldwork/git";
import { commitsOnlyIn, moveRefs } from "@fieldwork/git/refs/refs";
import { runBranch, runningRef } from "@fieldwork/ledger/names";
import { type RunRecord, startOf } from "@fieldwork/ledger/run-record";
import { unpublishedNotes } from "@fieldwork/ledger/snapshots";
import { admitRun, headingOf, type RunOptions, type RunResult } from "@fieldwork/runtime/run";
import { contentsOf, leakRefusal, newCredentials, notOverruled } from "@fieldwork/safety/inspection/credentials";
import { wiresIn } from "@fieldwork/safety/live/run-wires";
import { droppedBy } from "@fieldwork/sharing/exchange";
import { sync } from "@fieldwork/sharing/sync";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import { requireNotAgent } from "@fieldwork/workspace/models/backend";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Redis } from "ioredis";
import { awaitRun, openJobQueue, type WaitOptions } from "./collect.ts";
import type { JobQueue } from "./job-queue.ts";
import { MOST_PARTS, type Order, type QueuedRun, writeOrder } from "./order.ts";
import { QueueRemote, queueBranch } from "./queue-remote.ts";
import { addressOf, connect } from "./redis.ts";
import { planParts } from "./split.ts";

export interface QueueOptions extends Omit<WaitOptions, "signal" | "onEvent"> {
  parts?: number;
  /** The executor that the person named for `do`. */
  with?: string;
  /** Returns as soon as the run is queued. */
  detach?: boolean;
  /** The person's consent to pushing notes that they had not committed, and commits that they had not pushed. */
  yes?: boolean;
}

/** Does what `run` does, on the workers. Once the order is on the remote, the run ends with or without this process. */
export async function enqueue(workspace: Workspace, options: RunOptions & QueueOptions): Promise<RunResult> {
  const { confine, parts = 1 } = options;
  requireNotAgent(workspace, options.model, "A queued run");
  if (confine === false)
    throw new FieldworkError("USAGE", "Only a worker's operator can turn its confinement off.", {
      hint: "Leave out --no-confine here, and pass it to `fieldwork worker`.",
    });
  if (parts < 1 || parts > MOST_PARTS) throw new FieldworkError("USAGE", `--parts must be from 1 to ${MOST_PARTS}.`);
  const address = addressOf(workspace, options.queue);
  const queueRemote = new QueueRemote(workspace.repository, await Remote.choose(workspace.repository, options.remote));
  const redis = await connect(address);
  try {
    const { record, jobs, order } = await publishOrder(workspace, queueRemote, redis, options);
    const pending = order.parts.map((_, at) => at + 1);
    const notices = await jobs.offer(record.run, pending).then(
      () => [],
      (error) => [
        `${address.describeFailure(error)} The workers will find the run on ${queueRemote.remote.name} once that is mended.`,
      ],
    );
    if (options.detach) return { run: headingOf(record), dispatches: [], trips: [], notices };
    options.onEvent({ type: "queue", notice: `Queued run ${record.run} in ${plural(pending.length, "part")}.` });
    return await awaitRun(workspace, queueRemote, { order, record }, { jobs, address }, options);
  } finally {
    redis.disconnect();
  }
}

async function publishOrder(
  workspace: Workspace,
  queueRemote: QueueRemote,
  redis: Redis,
  options: RunOptions & QueueOptions,
): Promise<QueuedRun & { jobs: JobQueue }> {
  const { repository, remote } = queueRemote;
  const tell = (notice: string): void => options.onEvent({ type: "queue", notice });
  // The workers need this clone's verdicts and discharges, and this clone their trips.
  await sync(workspace, remote.name, { only: [] });
  const admitted = await admitRun(workspace, options);
  const { beginning, backend, grant } = admitted;
  const { record } = beginning;
  const { registry, withheld } = wiresIn(beginning);
  if (!record.base)
    throw new FieldworkError("USAGE", "This branch has no commit that a worker could fetch.", {
      hint: "Commit the workspace and push it, then repeat this command.",
    });
  const { branches: theirs, trunk = "" } = await remote.list();
  const published = await commitsOnlyIn(repository, [record.base], remote.listed.values());
  if (published.length > 0) await requireNoCredential(queueRemote, registry, published, theirs.get(trunk));
  if (!options.yes) await requirePublishable(queueRemote, record, theirs, published);

  const jobs = await openJobQueue(queueRemote, redis, record.base);
  const invocables = Array.isArray(options.invocables) ? options.invocables : [options.with ?? []].flat();
  const { parts, notice } = planParts(admitted, options.parts, await jobs.workers().catch(() => 0));
  const { field, read, write, as, pattern, instruction, guidelines, remember } = grant;
  const { talk, paths, timeoutMs, env } = options;
  const secrets = secretValues(process.env, env ?? []);
  const order: Order = {
    ...{ grant: { field, read, write }, model: backend, parts, pattern, as, remember, talk, env, paths, timeoutMs },
    invocables,
    instruction: instruction && redact(instruction, secrets),
    guidelines: guidelines?.map((text) => redact(text, secrets)),
  };
  record.queue = { parts: parts.length };
  const { queued, tip } = await writeOrder(repository, record, order);
  options.signal.throwIfAborted();
  await queueRemote.create(new Map([[queueBranch(record.run, "order"), tip]]));
  await moveRefs(repository, [
    { ref: runningRef(record.run), to: queued },
    { ref: `refs/heads/${runBranch(record.run)}`, to: startOf(record) },
  ]);

  if (notice) tell(notice);
  if (published.length > 0)
    tell(`That published ${plural(published.length, "commit")} of yours that ${remote.name} did not have.`);
  for (const path of new Set(withheld.map(({ path }) => path)))
    tell(`Your edit of ${path} seems to hold a credential, and stays here.`);
  return { record, jobs, order };
}

/**
 * Scans the commits that queueing would publish without a `git push`. Each is scanned, since a credential that a later
 * commit removes is still published.
 */
async function requireNoCredential(
  { repository, remote }: QueueRemote,
  trips: TripRegistry,
  commits: readonly string[],
  trunk: string | undefined,
): Promise<void> {
  const changes = (await readLog(repository, ["-c", "--no-walk", "--"], commits)).flatMap((each) => each.changes);
  const found = notOverruled(trips, newCredentials(repository, trunk, await contentsOf(repository, changes)));
  if (found.length === 0) return;
  throw leakRefusal(
    found,
    `Nothing was queued, since it would publish a commit of yours that ${remote.name} lacks`,
    "Take it out of those commits. If it is harmless, push them yourself first.",
  );
}

async function requirePublishable(
  { repository, remote }: QueueRemote,
  record: RunRecord,
  theirs: BranchTips,
  commits: readonly string[],
): Promise<void> {
  const notes = await unpublishedNotes(repository, [startOf(record)], theirs.values());
  if (notes.length > 0)
    throw new FieldworkError(
      "POLICY_VIOLATION",
      `The workers would need notes that you have not committed: ${firstOf(notes, 5)}. Nothing was queued.`,
      { hint: `Commit or stash them, or pass --yes to publish them on ${remote.name}.`, details: { notes } },
    );
  const dropped = await droppedBy(repository, remote, theirs);
  if (commits.some((id) => dropped.has(id)))
    throw new FieldworkError(
      "POLICY_VIOLATION",
      `This branch contains commits that were removed from ${remote.name}.`,
      {
        hint: "Nothing was queued. Rebase it, or pass --yes to publish them again.",
      },
    );
  if (commits.length > 0)
    throw new FieldworkError(
      "POLICY_VIOLATION",
      `The workers would need ${plural(commits.length, "commit")} of yours that ${remote.name} does not have. Nothing was queued.`,
      { hint: "Push first, or pass --yes to publish what is missing.", details: { commits } },
    );
}
