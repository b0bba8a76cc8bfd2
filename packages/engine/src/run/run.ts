import type { Rights } from "@fieldwork/core/boundary";
import { FieldworkError } from "@fieldwork/core/errors";
import type { Request } from "@fieldwork/core/protocol";
import type { ModelEvent } from "@fieldwork/models/models";
import { writeChunk } from "@fieldwork/store/format/write";
import { snapshot } from "@fieldwork/store/git/commit";
import { Writer } from "@fieldwork/store/git/writer";
import { CONFIG_FILE } from "@fieldwork/store/layout";
import type { State } from "@fieldwork/store/store";
import { lookUp } from "../lookup.ts";
import { type Unreadable, unreadableIn } from "../queries.ts";
import { readVerdicts, rejectedIn } from "../review/verdicts.ts";
import type { Workspace } from "../workspace.ts";
import { closeRun, commitRecord } from "./close.ts";
import { type BuiltIns, findInvocables, type Invocable } from "./invocables.ts";
import { chooseBackend, MeteredModels } from "./models.ts";
import { dispatchBranch, newDispatchId, newRunId, runBranch } from "./names.ts";
import { perform } from "./operations.ts";
import { InvocableProcess } from "./process.ts";
import { Quiet } from "./quiet.ts";
import { type DispatchRecord, type RunRecord, startOf } from "./record.ts";
import { serve } from "./serve.ts";
import { type Member, SharedField } from "./shared-field.ts";

export type RunEvent = ModelEvent | { type: "dispatch"; dispatch: DispatchRecord; progress?: Request<"progress"> };

export interface RunOptions {
  invocables: string[];
  field: string;
  read?: string[];
  write?: string[];
  model?: string;
  timeoutMs?: number;
  builtIns: BuiltIns;
  /** Ends the dispatches, and keeps what they wrote. */
  signal: AbortSignal;
  onEvent(event: RunEvent): void;
}

export interface RunResult extends Unreadable {
  run: Omit<RunRecord, "run" | "dispatches"> & { id: string; branch: string };
  /** A failed dispatch comes with the end of its log, which is never committed. */
  dispatches: (DispatchRecord & { log?: string })[];
  trips: never[];
  notices: string[];
}

/** Dispatches invocables in parallel on one field, and leaves their work on a branch. The checkout is only read. */
export async function run(workspace: Workspace, options: RunOptions): Promise<RunResult> {
  const { repository } = workspace;
  const backend = chooseBackend(workspace, options.model);
  const [{ start, snapshot }, verdicts] = await Promise.all([startingState(workspace), readVerdicts(repository)]);
  const id = newRunId(new Date());
  const field = lookUp(workspace, start, options.field);
  const crew = planDispatches(workspace, start, id, field, options);
  const record: RunRecord = {
    run: id,
    status: "running",
    field,
    base: workspace.store.status.head ?? null,
    snapshot,
    model: backend,
    models: {},
    usage: { texts_embedded: 0, pairs_judged: 0, cost_usd: 0 },
    started: new Date().toISOString(),
    dispatches: crew.map((dispatch) => dispatch.record),
  };
  await requireBranchNames(workspace);

  const writer = Writer.open(repository, id);
  for (const branch of [runBranch(id), ...record.dispatches.map((dispatch) => dispatch.branch)])
    writer.start(branch, startOf(record));
  writer.note(record);
  commitRecord(writer, record, `Start run ${id}`);
  const notices: string[] = [];
  const models = new MeteredModels(workspace, backend, record, (event) => {
    if (event.type === "fallback") notices.push(`Using lexical for ${event.ability}: ${event.reason}`);
    options.onEvent(event);
  });
  const shared = new SharedField(
    repository,
    start,
    crew.map(({ member }) => member),
    writer,
    rejectedIn(verdicts),
  );
  const quiet = new Quiet(record.dispatches.map((dispatch) => dispatch.id));
  const processes: InvocableProcess[] = [];
  const interrupt = (): void => {
    for (const process of processes) process.stop("was interrupted");
  };
  options.signal.addEventListener("abort", interrupt);

  const dispatch = async ({ invocable, member, record: own }: Planned): Promise<void> => {
    const process = new InvocableProcess(
      invocable.executable,
      member.id,
      repository.root,
      options.timeoutMs ?? invocable.timeoutMs,
    );
    processes.push(process);
    if (options.signal.aborted) interrupt();
    const report = (progress?: Request<"progress">): void =>
      options.onEvent({ type: "dispatch", dispatch: own, progress });
    const session = {
      member,
      record: own,
      shared,
      writer,
      models,
      quiet,
      start: startOf(record),
      report,
      idle: process.idle.bind(process),
    };
    report();
    await serve(process, (op, request) => perform(session, op, request));
    Object.assign(own, process.failure ? { status: "failed", reason: process.failure } : { status: "completed" });
    quiet.ended(member.id);
    report();
    writer.note(record);
  };
  try {
    await Promise.all(crew.map(dispatch));
  } finally {
    options.signal.removeEventListener("abort", interrupt);
    for (const process of processes) if (process.child.exitCode === null) process.stop("was stopped with its run");
    await Promise.all([models.close(), closeRun(writer, record)]);
  }

  for (const [branch, kept] of writer.diverted)
    notices.push(`Somebody else committed to ${branch} meanwhile, so its work is on ${kept}.`);
  const { run: _, dispatches, ...summary } = record;
  const withLogs = dispatches.map((each, at) =>
    each.status === "failed" && processes[at]?.log ? { ...each, log: processes[at].log } : each,
  );
  return {
    run: { id, branch: runBranch(id), ...summary },
    dispatches: withLogs,
    trips: [],
    notices,
    ...unreadableIn(start),
  };
}

/** `HEAD`, with the person's uncommitted notes committed on top of it, away from their branch. */
async function startingState({ store, repository }: Workspace): Promise<{ start: State; snapshot?: string }> {
  const { head, dirty } = store.status;
  const notes = dirty.filter((path) => path === CONFIG_FILE || store.layout.slotOf(path));
  const commit =
    notes.length > 0
      ? await snapshot(repository, head, notes, "Snapshot uncommitted notes for a Fieldwork run\n")
      : undefined;
  return { start: await store.at(commit ?? head, store.layout), snapshot: commit };
}

/** Git cannot keep a branch beside a folder of branches with its name, and no journal could then be recovered. */
async function requireBranchNames({ repository }: Workspace): Promise<void> {
  const names = ["fieldwork", "fieldwork/run", "fieldwork/dispatch"].map((name) => `refs/heads/${name}`);
  // A pattern with a wildcard matches whole names only, where a plain one would match everything below it too.
  const [taken] = (await repository.refs(...names.map((name) => name.replace(/.$/, "[$&]")))).keys();
  if (taken === undefined) return;
  const branch = taken.slice("refs/heads/".length);
  throw new FieldworkError(
    "CONFLICT",
    `Git cannot make branches under ${branch}/ while a branch is called ${branch}.`,
    {
      hint: `Rename it: git branch -m ${branch} another-name`,
    },
  );
}

interface Planned {
  invocable: Invocable;
  member: Member;
  record: DispatchRecord;
}

function planDispatches(
  workspace: Workspace,
  start: State,
  run: string,
  field: string,
  options: RunOptions,
): Planned[] {
  const ids = (references: string[] = []): string[] =>
    references.map((reference) => lookUp(workspace, start, reference));
  const write = [...new Set([field, ...ids(options.write)])];
  const read = [...new Set([...write, ...ids(options.read)])];
  const taken: string[] = [];
  return findInvocables(start.field, options.invocables, options.builtIns).map((invocable) => {
    const id = newDispatchId(run, invocable.name, taken);
    taken.push(id);
    const limit = (references: string[]): string[] =>
      references.flatMap((reference) => ownLimit(start, invocable, reference));
    const rights: Rights = {
      own: id,
      read: invocable.read ? [read, limit([...invocable.read, ...(invocable.write ?? [])])] : [read],
      write: invocable.write ? [write, limit(invocable.write)] : [write],
    };
    const branch = dispatchBranch(id);
    const ownScope = writeChunk({ id, invocable: invocable.name, run, field, read, write }, undefined);
    return {
      invocable,
      member: { id, run, invocable: invocable.name, branch, rights, record: ownScope },
      record: { id, invocable: invocable.name, branch, status: "running", commits: 0 },
    };
  });
}

function ownLimit({ field }: State, { name, file }: Invocable, reference: string): string[] {
  const ids = field.resolve(reference, "reference", file);
  if (ids.length === 1) return ids;
  throw new FieldworkError(
    "VALIDATION_ERROR",
    `The invocable ${name} is limited to "${reference}", which names no single chunk.`,
    { file },
  );
}
