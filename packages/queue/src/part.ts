import { dirname } from "node:path";
import { asFieldworkError, type ErrorCode, FieldworkError } from "@fieldwork/core/errors";
import { redact, secretValues } from "@fieldwork/core/secrets";
import { moveRefs, refsUnder } from "@fieldwork/git/refs/refs";
import type { RemoteListing } from "@fieldwork/git/remote";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import { RUNNING } from "@fieldwork/ledger/names";
import { startOf } from "@fieldwork/ledger/run-record";
import { carryOut } from "@fieldwork/patterns/do";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { RunSettings } from "@fieldwork/runtime/live-run";
import { type RunOptions, type RunResult, run } from "@fieldwork/runtime/run";
import { catalogue } from "@fieldwork/safety/catalogue";
import { cloneId } from "@fieldwork/safety/ledger";
import { readUserWires } from "@fieldwork/safety/user-wires";
import { inWorkspace, recoverAbandoned, type Workspace } from "@fieldwork/workspace/workspace";
import { type Board, isOpen, isWanted, missingParts, queueBranch } from "./board.ts";
import { checkOut } from "./clone.ts";
import { closeQueued } from "./close.ts";
import type { JobData } from "./jobs.ts";
import { type Ordered, type Report, writeReport } from "./order.ts";
import { splits } from "./parts.ts";
import { RemoteWatch } from "./remote-watch.ts";
import { type Allowed, Declined, requireAllowed, requireTrusted } from "./trust.ts";

/** What a worker brings to each job. */
export interface Bench {
  board: Board;
  allowed: Allowed;
  settings: Pick<RunSettings, "builtIns" | "client" | "engine" | "confine" | "onEvent">;
  /** How often a running part asks the remote for stop-lines, and whether it is still wanted. */
  pollMs: number;
  signal: AbortSignal;
  tell(event: PartEvent): void;
}

export type PartEvent = JobData &
  (
    | { type: "started"; of: number }
    | { type: "delivered"; dispatches: RunResult["dispatches"]; refusal?: string }
    /** The remote has no such order, or has the part from another worker. */
    | { type: "unwanted" }
    | { type: "closed" }
  );

/** How often a job has been put back already: after an error, and because its worker went silent. */
export interface Tries {
  failed: number;
  stalled: number;
  /** Whether a worker that has not declined it yet could still take it. */
  hasOthers(): Promise<boolean>;
}

const MOST_FAILURES = 3;
const MOST_STALLS = 5;
/** These may pass, so the job is tried again. Any other error is the order's answer. */
const PASSING: ErrorCode[] = ["GIT_FAILED", "CONFLICT", "INTERNAL"];

/** Holds a finished part until the remote has it, so that a failed push or a restart does not cost the work. */
const UNDELIVERED = "refs/fieldwork/undelivered";

/** Fetches the trusted branch, and makes it the clone's checkout. */
export async function followTrusted(
  { board, allowed }: Pick<Bench, "board" | "allowed">,
  listing: RemoteListing,
): Promise<string> {
  const { branch } = allowed;
  const tip = (await board.take(listing, [branch])).get(branch);
  if (!tip)
    throw new FieldworkError("NOT_FOUND", `${board.remote.name} has no branch "${branch}" to trust.`, {
      hint: "Push it, or name another with --trust.",
    });
  await checkOut(board.repository, tip);
  return tip;
}

/** Does one job. It may come twice, or to two workers at once: the remote says at each step what is left to do. */
export async function workOn(bench: Bench, job: JobData, tries: Tries): Promise<void> {
  const { board, tell } = bench;
  const { repository, remote } = board;
  await recoverAbandoned(repository);
  const folders = ["fieldwork/queue", "fieldwork/run", "fieldwork/dispatch"];
  await board.forget(folders, [...folders.map((folder) => `refs/heads/${folder}`), RUNNING]);
  let listing = await remote.list();
  // Another worker may have delivered what this one could not.
  const stale = [...(await refsUnder(repository, UNDELIVERED))].filter(([name]) => !isOpen(listing, dirname(name)));
  await moveRefs(
    repository,
    stale.map(([name, from]) => ({ ref: `${UNDELIVERED}/${name}`, from })),
  );
  const ordered = await board.order(listing, job.run);
  if (!ordered || job.part > ordered.order.parts.length) return tell({ type: "unwanted", ...job });

  if (isWanted(listing, job.run, job.part)) {
    const ref = `${UNDELIVERED}/${job.run}/${job.part}`;
    let made: Made | undefined;
    let tip = await repository.commitOf(ref);
    if (!tip) {
      tell({ type: "started", ...job, of: ordered.order.parts.length });
      made = await make(bench, listing, ordered, job.part, tries);
      tip = made?.tip;
      await moveRefs(repository, [{ ref, to: tip }]);
    }
    listing = await remote.list();
    // A part's trips are on the remote before it is, so nobody can have the run without its stop-lines.
    await board.shareLedger(listing);
    if (!tip) bench.signal.throwIfAborted();
    const branch = queueBranch(job.run, job.part);
    const isFirst = tip && isWanted(listing, job.run, job.part) && (await board.post(new Map([[branch, tip]])));
    await moveRefs(repository, [{ ref, from: tip }]);
    if (!isFirst) tell({ type: "unwanted", ...job });
    else tell({ type: "delivered", ...job, dispatches: made?.dispatches ?? [], refusal: made?.refusal });
    listing = await remote.list();
  }
  if (missingParts(listing, ordered).length > 0) return;
  if (await inWorkspace(repository.root, (workspace) => closeQueued(workspace, board, listing, job.run)))
    tell({ type: "closed", ...job });
}

interface Made extends Pick<Report, "refusal">, Pick<RunResult, "dispatches"> {
  tip: string;
}

/** Runs a part, or refuses it. Undefined if it was broken off, since half a part must not stand for the whole. */
async function make(
  bench: Bench,
  listing: RemoteListing,
  ordered: Ordered,
  part: number,
  tries: Tries,
): Promise<Made | undefined> {
  const { board, allowed } = bench;
  const { repository } = board;
  const id = ordered.record.run;
  const worker = cloneId(repository, "create");
  const hidden = (text: string): string => redact(text, secretValues(process.env, allowed.env));
  const watch = new RemoteWatch(bench, { run: id, part });
  try {
    if (tries.stalled >= MOST_STALLS)
      throw new FieldworkError("DISPATCH_FAILED", `${tries.stalled} workers in a row died or went silent on it.`);
    requireAllowed(ordered.order, allowed);
    await followTrusted(bench, listing);
    await board.shareLedger(listing);
    const { dispatches, notices } = await inWorkspace(repository.root, (workspace) =>
      runPart(workspace, bench, ordered, part, watch),
    );
    if (watch.signal.aborted) return undefined;
    const { record, runTip } = await requireTarget(repository, id);
    return { tip: await writeReport(repository, record, runTip, { worker, notices: notices.map(hidden) }), dispatches };
  } catch (cause) {
    if (watch.signal.aborted) return undefined;
    if (cause instanceof Declined && (await tries.hasOthers())) throw cause;
    const { code, message, context } = asFieldworkError(cause);
    if (PASSING.includes(code) && tries.failed < MOST_FAILURES) throw cause;
    const refusal = hidden(`was not run by its worker. ${message} ${context.hint ?? ""}`.trim());
    return {
      tip: await writeReport(repository, ordered.record, startOf(ordered.record), { worker, notices: [], refusal }),
      dispatches: [],
      refusal,
    };
  } finally {
    await watch.close();
  }
}

async function runPart(
  workspace: Workspace,
  { allowed, settings }: Bench,
  { order, record }: Ordered,
  number: number,
  watch: RemoteWatch,
): Promise<RunResult> {
  const { parts, invocables, grant, pattern, paths, ...asked } = order;
  const { from, before } = parts[number - 1] ?? {};
  const vet = await requireTrusted(workspace, startOf(record), allowed);
  // Trusting the branch is the operator's consent to its wires, which still have to pass their calibration.
  if ((await readUserWires(workspace.repository)).wires.some(({ approved }) => !approved))
    await catalogue(workspace, "arm");
  const part = parts.length > 1 ? { number, of: parts.length, from, before } : undefined;
  // An operator who chose `lexical` is like one without the weights, for which a run on one machine falls back too.
  const fallsBack = asked.model === "local" && allowed.backend === "lexical";
  const options = {
    ...asked,
    model: fallsBack ? allowed.backend : asked.model,
    ...settings,
    vet,
    signal: watch.signal,
    assigned: {
      start: await workspace.store.at(startOf(record)),
      record: { run: record.run, base: record.base, snapshot: record.snapshot, queue: record.queue, part },
      takes: (invocable: Invocable): boolean => number === 1 || splits(invocable),
    },
    onEvent: watch.onEvent,
  };
  const runner = async (site: Workspace, given: RunOptions): Promise<RunResult> => {
    // What `do` names is vetted before the run begins, while another worker can still be asked.
    if (!Array.isArray(given.invocables) && !given.invocables.builtIn) await vet(given.invocables);
    const result = await run(site, {
      ...given,
      beforeStart(dispatch) {
        watch.follow(dispatch.run);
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
