import type { Rights } from "@fieldwork/core";
import { runBranch } from "@fieldwork/ledger/names";
import type { DispatchRecord, RunRecord } from "@fieldwork/ledger/run-record";
import type { State } from "@fieldwork/store/store";
import type { Trip } from "@fieldwork/tripwires/trip";
import { lookUp, onlyField } from "@fieldwork/workspace/lookup";
import { type Backend, chooseBackend, requireNotAgent } from "@fieldwork/workspace/models/backend";
import { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import { type Unreadable, unreadableIn } from "@fieldwork/workspace/queries";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { begin, type RunStart } from "./begin.ts";
import { offerCancelling } from "./cancelling.ts";
import type { Dispatch } from "./dispatch.ts";
import { runProcess } from "./execute.ts";
import type { Extended } from "./extension.ts";
import type { Grant, Task } from "./field/member.ts";
import { findBuiltIn, type Invocable } from "./invocables/invocable.ts";
import { admit, findWorkers, launch, prepare } from "./launch.ts";
import { type LiveRun, openRun, type RunEvent, type RunSettings } from "./live-run.ts";

export interface Scopes {
  read?: string[];
  write?: string[];
}

/** What a worker is given of a run that began in another clone. */
export interface Assignment {
  start: State;
  record: Pick<RunRecord, "run" | "base" | "snapshot" | "part" | "queue">;
  /** Whether one of the run's invocables works in this part. */
  takes(invocable: Invocable): boolean;
}

export interface RunOptions extends RunSettings, Scopes, Task {
  /** Names to look up, or a program that the person gave. */
  invocables: string[] | Invocable;
  /** Those of the names that mean the built-in, whatever the workspace defines. */
  pinned?: readonly string[];
  /** A field to look up, or a grant that is taken as it is. By default, the only field. */
  field?: string | Grant;
  /** The decisions that confidence affected before the run began. */
  decisions?: RunRecord["decisions"];
  /** Findings to give its dispatches instead of computing them. Such a run takes no snapshot. */
  drift?: RunRecord["drift"];
  assigned?: Assignment;
  model?: string;
  timeoutMs?: number;
  /** Called with each dispatch just before it starts. */
  beforeStart?(dispatch: Dispatch): Promise<void>;
  /** Ends the dispatches, and keeps what they wrote. */
  signal: AbortSignal;
}

export interface RunResult extends Unreadable {
  run: Omit<RunRecord, "run" | "dispatches" | "tip" | "edits" | "drift"> & { id: string; branch: string };
  /** A failed dispatch comes with the end of its log, which is never committed. */
  dispatches: (DispatchRecord & { log?: string })[];
  trips: Trip[];
  notices: string[];
  /** Set if the run starts from unpushed work, and so has no public branch yet. */
  private?: true;
}

export function grantOn(workspace: Workspace, start: State, field: string, scopes: Scopes): Grant {
  const ids = (references: string[] = []): string[] =>
    references.map((reference) => lookUp(workspace, start, reference));
  const write = [...new Set([field, ...ids(scopes.write)])];
  return { field, read: [...new Set([...write, ...ids(scopes.read)])], write };
}

/** What an event says that belongs in the run's notices. */
export function noticeOf(event: RunEvent): string | undefined {
  if (event.type === "fallback") return `Using lexical for ${event.ability}: ${event.reason}`;
  return "notice" in event ? event.notice : undefined;
}

export function headingOf({
  run,
  dispatches: _,
  tip: _tip,
  edits: _edits,
  drift: _drift,
  ...summary
}: RunRecord): RunResult["run"] {
  return { id: run, branch: runBranch(run), ...summary };
}

export function resultOf({ record: whole, dispatches, notices, start, trips, writer }: LiveRun): RunResult {
  const withLogs = dispatches.map(({ record, process }) =>
    record.status !== "completed" && process?.log ? { ...record, log: process.log } : record,
  );
  return {
    run: headingOf(whole),
    dispatches: withLogs,
    trips: [...trips.values()],
    notices,
    ...(writer.isPrivate && { private: true }),
    ...unreadableIn(start),
  };
}

export interface AdmittedRun {
  backend: Backend;
  beginning: RunStart;
  grant: Grant;
  invocables: Invocable[];
}

/** The run's grant and invocables, and what each may read, in one state of the field. */
function workersIn(
  workspace: Workspace,
  options: RunOptions,
  state: State,
  extended: Extended,
): Pick<AdmittedRun, "grant" | "invocables"> & { rights: Rights[] } {
  const { field = onlyField(state), instruction, guidelines, remember, pattern, assigned } = options;
  const scopes =
    typeof field === "string" ? grantOn(workspace, state, lookUp(workspace, state, field), options) : field;
  const as =
    options.as === undefined
      ? undefined
      : extended.extensions.reduce((name, each) => each.findAgent?.(name) ?? name, options.as);
  const grant = { as, instruction, guidelines, remember, pattern, ...scopes };
  const invocables = Array.isArray(options.invocables)
    ? options.invocables
        .flatMap((name) =>
          options.pinned?.includes(name)
            ? findBuiltIn(name, options.builtIns)
            : findWorkers(extended, state.field, name, options.builtIns),
        )
        .filter((each) => assigned?.takes(each) ?? true)
    : [options.invocables];
  const request = { grant, field: state.field, isSupervised: options.supervised };
  const rights = invocables.map((invocable) => admit(extended, { ...request, invocable }).rights);
  return { grant, invocables, rights };
}

/** Whatever can be refused is refused here, before the run has a branch. */
export async function admitRun(workspace: Workspace, options: RunOptions): Promise<AdmittedRun> {
  const backend = chooseBackend(workspace, options.model);
  const { assigned, decisions, drift } = options;
  // A process in the background could not pass its input on.
  if (!Array.isArray(options.invocables) && options.invocables.inheritsInput)
    requireNotAgent(workspace, backend, "`exec`");
  const own = await begin(workspace, backend, {
    readers: (working, extended) => workersIn(workspace, options, working, extended).rights,
    onlyMends: drift !== undefined,
  });
  const beginning = assigned
    ? { ...own, start: assigned.start, isPrivate: false, record: { ...own.record, ...assigned.record } }
    : own;
  const { grant, invocables } = workersIn(workspace, options, beginning.start, beginning);
  Object.assign(beginning.record, { field: grant.field }, decisions && { decisions }, drift && { drift });
  return { backend, beginning, grant, invocables };
}

/** Dispatches invocables in parallel on one field, and leaves their work on a branch. The checkout is only read. */
export async function run(workspace: Workspace, options: RunOptions): Promise<RunResult> {
  const { backend, beginning, grant, invocables } = await admitRun(workspace, options);
  return withLiveRun(workspace, beginning, backend, { parallel: invocables.length, ...options }, async (live) => {
    for (const invocable of invocables) {
      const timeoutMs = options.timeoutMs ?? invocable.timeoutMs;
      const beside = invocables.filter((other) => other !== invocable).map(({ name }) => name);
      launch(prepare(live, { ...invocable, timeoutMs }, { ...grant, beside }), async (dispatch) => {
        if (options.beforeStart) await options.beforeStart(dispatch);
        return runProcess(dispatch);
      });
    }
    live.announce();
  });
}

/** Opens a run, lets `work` launch its dispatches, and closes it when they have all ended. */
export async function withLiveRun(
  workspace: Workspace,
  beginning: RunStart,
  backend: Backend,
  options: RunSettings & { signal: AbortSignal },
  work: (live: LiveRun) => Promise<void>,
): Promise<RunResult> {
  const { record } = beginning;
  const models = new MeteredModels(workspace, backend, record, (event) => {
    const notice = noticeOf(event);
    if (notice) live.notices.push(notice);
    options.onEvent(event);
  });
  const live = openRun(workspace, beginning, backend, models, options);
  const interrupt = (): void => live.stop("was interrupted");
  options.signal.addEventListener("abort", interrupt);
  if (options.signal.aborted) interrupt();
  const giveUp = (): void => live.stop("got no answer from the agent");
  models.agent?.expired.addEventListener("abort", giveUp);
  let withdrawOffer: (() => void) | undefined;
  try {
    // A watching run or a connection is ended only by its owner, so it cannot be cancelled from outside.
    if (!record.watch)
      withdrawOffer = offerCancelling(workspace.repository, record.run, () => live.stop("was cancelled"));
    await work(live);
    await live.ended();
  } finally {
    withdrawOffer?.();
    models.agent?.expired.removeEventListener("abort", giveUp);
    // The models close first, so that the record counts what their last calls cost.
    await models.close().finally(() => live.close());
    options.signal.removeEventListener("abort", interrupt);
  }
  return resultOf(live);
}
