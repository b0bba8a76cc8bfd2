import { dirname } from "node:path";
import { asFieldworkError, type ErrorCode, FieldworkError, redact, secretValues } from "@fieldwork/core";
import type { RemoteListing } from "@fieldwork/git";
import { moveRefs, refsUnder } from "@fieldwork/git/refs/refs";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import { RUNNING } from "@fieldwork/ledger/names";
import { startOf } from "@fieldwork/ledger/run-record";
import { carryOut } from "@fieldwork/patterns/do";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import { type RunOptions, type RunResult, run } from "@fieldwork/runtime/run";
import { catalogue } from "@fieldwork/safety/calibration/catalogue";
import { readUserWires } from "@fieldwork/safety/inspection/user-wires";
import { cloneId } from "@fieldwork/safety/trips/ledger";
import { inWorkspace, recoverAbandoned, type Workspace } from "@fieldwork/workspace/workspace";
import { checkOut } from "./clone.ts";
import { closeQueued } from "./close.ts";
import type { JobData } from "./job-queue.ts";
import { type PartReport, type QueuedRun, writeReport } from "./order.ts";
import { isOpen, isWanted, missingParts, queueBranch } from "./queue-remote.ts";
import { RemotePoller } from "./remote-poller.ts";
import { isInEveryPart } from "./split.ts";
import { DeclinedError, requireAllowed, requireTrusted } from "./trust.ts";
import type { WorkerContext } from "./worker-context.ts";

/** How often a job has been put back already: after an error, and because its worker went silent. */
export interface JobAttempts {
  failed: number;
  stalled: number;
  /** Whether a worker that has not declined it yet could still take it. */
  hasOthers(): Promise<boolean>;
}

const MOST_FAILURES = 3;
const MOST_STALLS = 5;
/** After these errors the job is tried again. Any other error is delivered as the part's result. */
const TRANSIENT: ErrorCode[] = ["GIT_FAILED", "CONFLICT", "INTERNAL"];

/** Holds a finished part until the remote has it, so that a failed push or a restart does not cost the work. */
const UNDELIVERED = "refs/fieldwork/undelivered";

/** Fetches the trusted branch, and makes it the clone's checkout. */
export async function checkOutTrusted(
  { queueRemote, allowed }: Pick<WorkerContext, "queueRemote" | "allowed">,
  listing: RemoteListing,
): Promise<string> {
  const { branch } = allowed;
  const tip = (await queueRemote.fetch(listing, [branch])).get(branch);
  if (!tip)
    throw new FieldworkError("NOT_FOUND", `${queueRemote.remote.name} has no branch "${branch}" to trust.`, {
      hint: "Push it, or name another with --trust.",
    });
  await checkOut(queueRemote.repository, tip);
  return tip;
}

/** Does one job. It may come twice, or to two workers at once: the remote says at each step what is left to do. */
export async function runJob(context: WorkerContext, job: JobData, attempts: JobAttempts): Promise<void> {
  const { queueRemote, tell } = context;
  const { repository, remote } = queueRemote;
  await recoverAbandoned(repository);
  const folders = ["fieldwork/queue", "fieldwork/run", "fieldwork/dispatch"];
  await queueRemote.forget(folders, [...folders.map((folder) => `refs/heads/${folder}`), RUNNING]);
  let listing = await remote.list();
  // Another worker may have delivered what this one could not.
  const stale = [...(await refsUnder(repository, UNDELIVERED))].filter(([name]) => !isOpen(listing, dirname(name)));
  await moveRefs(
    repository,
    stale.map(([name, from]) => ({ ref: `${UNDELIVERED}/${name}`, from })),
  );
  const queued = await queueRemote.readOrder(listing, job.run);
  if (!queued || job.part > queued.order.parts.length) return tell({ type: "unwanted", ...job });

  if (isWanted(listing, job.run, job.part)) {
    const ref = `${UNDELIVERED}/${job.run}/${job.part}`;
    let made: PartResult | undefined;
    let tip = await repository.commitOf(ref);
    if (!tip) {
      tell({ type: "started", ...job, of: queued.order.parts.length });
      made = await runOrRefuse(context, listing, queued, job.part, attempts);
      tip = made?.tip;
      await moveRefs(repository, [{ ref, to: tip }]);
    }
    listing = await remote.list();
    // A part's trips are on the remote before it is, so nobody can have the run without its stop-lines.
    await queueRemote.shareLedger(listing);
    if (!tip) context.signal.throwIfAborted();
    const branch = queueBranch(job.run, job.part);
    const isFirst = tip && isWanted(listing, job.run, job.part) && (await queueRemote.create(new Map([[branch, tip]])));
    await moveRefs(repository, [{ ref, from: tip }]);
    if (!isFirst) tell({ type: "unwanted", ...job });
    else tell({ type: "delivered", ...job, dispatches: made?.dispatches ?? [], refusal: made?.refusal });
    listing = await remote.list();
  }
  if (missingParts(listing, queued).length > 0) return;
  if (await inWorkspace(repository.root, (workspace) => closeQueued(workspace, queueRemote, listing, job.run)))
    tell({ type: "closed", ...job });
}

interface PartResult extends Pick<PartReport, "refusal">, Pick<RunResult, "dispatches"> {
  tip: string;
}

/** Runs a part, or refuses it. Undefined if it was broken off, since half a part must not stand for the whole. */
async function runOrRefuse(
  context: WorkerContext,
  listing: RemoteListing,
  queued: QueuedRun,
  part: number,
  attempts: JobAttempts,
): Promise<PartResult | undefined> {
  const { queueRemote, allowed } = context;
  const { repository } = queueRemote;
  const id = queued.record.run;
  const worker = cloneId(repository, "create");
  const redacted = (text: string): string => redact(text, secretValues(process.env, allowed.env));
  const poller = new RemotePoller(context, { run: id, part });
  try {
    if (attempts.stalled >= MOST_STALLS)
      throw new FieldworkError("DISPATCH_FAILED", `${attempts.stalled} workers in a row died or went silent on it.`);
    requireAllowed(queued.order, allowed);
    await checkOutTrusted(context, listing);
    await queueRemote.shareLedger(listing);
    const { dispatches, notices } = await inWorkspace(repository.root, (workspace) =>
      runPart(workspace, context, queued, part, poller),
    );
    if (poller.signal.aborted) return undefined;
    const { record, runTip } = await requireTarget(repository, id);
    return {
      tip: await writeReport(repository, record, runTip, { worker, notices: notices.map(redacted) }),
      dispatches,
    };
  } catch (cause) {
    if (poller.signal.aborted) return undefined;
    if (cause instanceof DeclinedError && (await attempts.hasOthers())) throw cause;
    const error = asFieldworkError(cause);
    if (TRANSIENT.includes(error.code) && attempts.failed < MOST_FAILURES) throw cause;
    const refusal = redacted(`was not run by its worker. ${error.message} ${error.context.hint ?? ""}`.trim());
    return {
      tip: await writeReport(repository, queued.record, startOf(queued.record), { worker, notices: [], refusal }),
      dispatches: [],
      refusal,
    };
  } finally {
    await poller.close();
  }
}

async function runPart(
  workspace: Workspace,
  { allowed, settings }: WorkerContext,
  { order, record }: QueuedRun,
  number: number,
  poller: RemotePoller,
): Promise<RunResult> {
  const { parts, invocables, grant, pattern, paths, ...asked } = order;
  const { from, before } = parts[number - 1] ?? {};
  const vet = await requireTrusted(workspace, startOf(record), allowed);
  // Trusting the branch is the operator's consent to its wires, which still have to pass their calibration.
  if ((await readUserWires(workspace.repository)).wires.some(({ approved }) => !approved))
    await catalogue(workspace, "arm");
  const part = parts.length > 1 ? { number, of: parts.length, from, before } : undefined;
  // A worker started with `lexical` falls back from `local`, as a run on one machine does when it lacks the weights.
  const fallsBack = asked.model === "local" && allowed.backend === "lexical";
  const options = {
    ...asked,
    model: fallsBack ? allowed.backend : asked.model,
    ...settings,
    vet,
    signal: poller.signal,
    assigned: {
      start: await workspace.store.at(startOf(record)),
      record: { run: record.run, base: record.base, snapshot: record.snapshot, queue: record.queue, part },
      takes: (invocable: Invocable): boolean => number === 1 || isInEveryPart(invocable),
    },
    onEvent: poller.onEvent,
  };
  const runner = async (site: Workspace, given: RunOptions): Promise<RunResult> => {
    // What `do` names is vetted before the run begins, while another worker can still be asked.
    if (!Array.isArray(given.invocables) && !given.invocables.builtIn) await vet(given.invocables);
    const result = await run(site, {
      ...given,
      beforeStart(dispatch) {
        poller.follow(dispatch.run);
        return given.beforeStart?.(dispatch) ?? Promise.resolve();
      },
    });
    if (fallsBack && Object.keys(result.run.models).length > 0)
      result.notices.push("Using lexical, which is the model that the worker was started with.");
    return result;
  };
  return pattern === undefined
    ? runner(workspace, { ...options, invocables, field: grant, paths })
    : carryOut(workspace, pattern, asked.instruction ?? "", {
        ...options,
        with: invocables[0],
        grant,
        path: paths,
        runner,
      });
}
