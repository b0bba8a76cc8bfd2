import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE, FieldworkError, KEY, lastSegment, messageOf, type Rights, validate } from "@fieldwork/core";
import type { Repository, TreeChange } from "@fieldwork/git";
import { findIdentity, UNKNOWN_IDENTITY } from "@fieldwork/git/checkout/commit";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { requireReadable } from "@fieldwork/governance/policy/terms";
import { runBranch } from "@fieldwork/ledger/names";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import { policiesIn } from "@fieldwork/policy/enforcement/run-policies";
import { isMerged } from "@fieldwork/review/runs";
import { begin, type RunStart } from "@fieldwork/runtime/begin";
import { rightsToRead } from "@fieldwork/runtime/field/drafts";
import { rightsOf } from "@fieldwork/runtime/field/member";
import { consentTo } from "@fieldwork/runtime/invocables/consent";
import { findInvocables, type Invocable } from "@fieldwork/runtime/invocables/invocable";
import { findWorkers } from "@fieldwork/runtime/launch";
import { openRun, type RunSettings } from "@fieldwork/runtime/live-run";
import { grantOn, type RunResult, resultOf, type Scopes } from "@fieldwork/runtime/run";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import type { State } from "@fieldwork/store/store";
import { Debouncer } from "@fieldwork/store/watch/debouncer";
import { WorkingEdits } from "@fieldwork/store/watch/edits";
import { type FileWatcher, watchWorkspace } from "@fieldwork/store/watch/file-events";
import { fieldsOfNotes, lookUp, meanings } from "@fieldwork/workspace/lookup";
import { type Backend, chooseBackend, requireNotAgent } from "@fieldwork/workspace/models/backend";
import { MeteredModels } from "@fieldwork/workspace/models/metered-models";
import { inWorkspace, requireWorkspace, type Workspace } from "@fieldwork/workspace/workspace";
import type { WatchEvent } from "./events.ts";
import { admitted, RecurringReview } from "./policy-review.ts";
import { WatchingRun } from "./watching-run.ts";

export interface WatchOptions extends RunSettings, Scopes {
  /** By default, the built-in triad. */
  invocables: string[];
  /** By default, every field of notes. */
  field?: string[];
  model?: string;
  signal: AbortSignal;
  onWatch(event: WatchEvent): void;
  /** Called as each run starts, and whenever `HEAD` or the ledger has moved. */
  onHistory?(repository: Repository): void;
}

/** Each field gets a process for each invocable. */
const MOST_FIELDS = 16;
/** An editor's save is a few events in a row. */
const SAVE_MS = 5;
const DISPATCHES_BEFORE_NEW_RUN = 200;

/** What lasts from one of the watcher's runs to the next. */
interface SessionState {
  backend: Backend;
  models: MeteredModels;
  invocables: Invocable[];
  vet: NonNullable<RunSettings["vet"]>;
}

/**
 * Keeps invocables at work on the working tree until `signal`. Their findings gather on one run until it is reviewed or
 * the branch or rules change, and then on a new run.
 */
export async function watch(cwd: string, options: WatchOptions): Promise<RunResult> {
  const session = new Session(options);
  try {
    for (let reason: string | undefined; ; ) {
      try {
        reason = await inWorkspace(cwd, (workspace) => session.runOnce(workspace, reason));
      } catch (error) {
        // Once under way, a state that cannot be worked in, such as a branch with no workspace, is waited out.
        if (!session.result || !(error instanceof FieldworkError) || error.code === "INTERNAL") throw error;
        await session.pause(error.message);
      }
      if (options.signal.aborted && session.result) return session.result;
    }
  } finally {
    await session.close();
  }
}

class Session {
  result: RunResult | undefined;
  readonly #stopped: Promise<void>;
  readonly #review = new RecurringReview();
  #state: SessionState | undefined;
  #repository: Repository | undefined;
  #hasWorkspace = false;
  /** Watches for a fix after a failure, until a run begins again. */
  #retryWatch: { changed: Promise<void>; hints?: FileWatcher } | undefined;

  constructor(private readonly options: WatchOptions) {
    this.#stopped = new Promise((resolve) => options.signal.addEventListener("abort", () => resolve()));
  }

  /** One run, from its start to the reason for the next. */
  async runOnce(workspace: Workspace, reason: string | undefined): Promise<string | undefined> {
    const options = this.options;
    const { repository, store } = workspace;
    // A branch that lacks the workspace lacks its policies too.
    if (this.#hasWorkspace) requireWorkspace(workspace);
    this.#hasWorkspace = !store.layout.isBare;
    const backend = this.#state?.backend ?? chooseBackend(workspace, options.model);
    requireNotAgent(workspace, backend, "`watch`");
    const readersIn = (state: State): Rights[] => {
      const named = [options.field, options.read, options.write].flatMap((names) => names ?? []);
      // A field that was named may come only later.
      return [rightsToRead(named.flatMap((name) => [name, ...meanings(workspace, state, name)]))];
    };
    const beginning = await begin(workspace, backend, { readers: options.field && readersIn });
    const { start, record } = beginning;
    const fields = this.#fieldsIn(workspace, start);
    Object.assign(record, { watch: true, field: fields.join(", "), start: start.head });
    this.#repository = repository;
    this.#state ??= {
      backend,
      ...(await this.#agree(workspace, beginning)),
      models: new MeteredModels(workspace, backend, record, options.onEvent),
    };
    const { models, invocables, vet } = this.#state;
    models.meterInto(record);
    requireReadable(policiesIn(beginning).book);
    const wanted = fields.flatMap((field) =>
      invocables.map((invocable) => ({ invocable, grant: grantOn(workspace, start, field, options) })),
    );
    for (const { invocable, grant } of wanted) rightsOf(start.field, "", invocable, grant);
    const crew = admitted(beginning, wanted, options.onWatch);

    const [edits, person, ledger] = await Promise.all([
      WorkingEdits.from(repository, store.layout, start.head ?? ""),
      findIdentity(repository),
      repository.commitOf(LEDGER),
    ]);
    const live = openRun(workspace, beginning, backend, models, { ...options, vet });
    const reach = options.field && { readers: readersIn(start), passedOver: new Map() };
    for (const message of live.notices) options.onWatch({ type: "notice", message });
    const watching = new WatchingRun(live, reach, person ?? UNKNOWN_IDENTITY, options.onWatch);
    const seen = { head: store.status.head, ledger };
    let end: (next: string | undefined) => void = () => undefined;
    const ended = new Promise<string | undefined>((resolve) => {
      end = resolve;
    });
    live.writer.onFailure = () => end("the last one could not be written");
    const look = async (): Promise<void> => {
      // The working tree is ignored during a rebase, since it holds intermediate states.
      if (["rebase-merge", "rebase-apply"].some((marker) => existsSync(join(repository.gitDir, marker)))) return;
      const [{ head, changes }, ledger] = await Promise.all([edits.scan(), repository.commitOf(LEDGER)]);
      const next = await reasonForNewRun(watching, seen, { head, ledger }, changes);
      const isRuledAnew = await this.#review.haveRulesChanged(repository, changes, seen.head, head);
      const isCommitted = head !== seen.head;
      if (head !== seen.head || ledger !== seen.ledger) options.onHistory?.(repository);
      Object.assign(seen, { head, ledger });
      if (next || isRuledAnew) return end(next ?? "the policies or the agents changed");
      // Only a change of a note wakes a service.
      if (isCommitted && (await live.drift.hasGrown())) return end("a commit left notes behind");
      if (changes.length === 0) return;
      await watching.enter(changes).catch((error) => end(messageOf(error)));
      const arrives = changes.some(({ before, after }) => !before || !after);
      if (arrives && this.#fieldsIn(workspace, { ...start, field: live.shared.field }).join() !== fields.join())
        end("the fields changed");
    };
    // A look can fail because a file vanished under it. That is a change too, so another look follows.
    const debouncer = new Debouncer(() => look().catch(() => undefined), SAVE_MS);
    const onError = (error: unknown): void =>
      options.onWatch({ type: "notice", message: `Some saves may be noticed late: ${messageOf(error)}` });
    const hints = await watchWorkspace(repository, store.layout.roots, debouncer.trigger, onError);
    try {
      for (const { invocable, grant } of crew) watching.keep(invocable, grant);
      live.announce();
      await live.writer.publish();
      await this.#endRetryWatch();
      options.onWatch({ type: "watching", run: record.run, branch: runBranch(record.run), fields, reason });
      const problems = this.result ? [] : validate(start.field).filter(({ severity }) => severity === "error");
      if (problems.length > 0) options.onWatch({ type: "saved", files: [], problems });
      this.#review.follow(live, options.onWatch, options.signal);
      options.onHistory?.(repository);
      debouncer.trigger();
      return await Promise.race([ended, this.#stopped.then(() => undefined)]);
    } finally {
      await Promise.all([hints.close(), debouncer.close()]);
      await watching.close().finally(() => {
        this.result = resultOf(live);
      });
    }
  }

  /** Waits for the next change. The fix may have been saved already, so the first call only starts watching and returns. */
  async pause(cause: string): Promise<void> {
    if (this.#retryWatch) {
      this.options.onWatch({ type: "notice", message: `Paused: ${cause}` });
      await Promise.race([this.#retryWatch.changed, this.#stopped]);
      await this.#endRetryWatch();
    }
    let wake = (): void => undefined;
    const changed = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const roots = [CONFIG_FILE, "fields", "policies"];
    const hints = this.#repository && (await watchWorkspace(this.#repository, roots, wake, () => undefined));
    this.#retryWatch = { changed, hints };
  }

  async #endRetryWatch(): Promise<void> {
    await this.#retryWatch?.hints?.close();
    this.#retryWatch = undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.#state?.models.close(), this.#endRetryWatch()]);
  }

  /** A field that was named must exist at first. Later it may come and go with the branch. */
  #fieldsIn(workspace: Workspace, state: State): string[] {
    const named = this.options.field;
    if (named)
      return named.flatMap((name) =>
        this.#state ? meanings(workspace, state, name).slice(0, 1) : lookUp(workspace, state, name),
      );
    const fields = fieldsOfNotes(state);
    if (fields.length <= MOST_FIELDS) return fields;
    throw new FieldworkError(
      "USAGE",
      `This workspace has ${fields.length} fields, and \`watch\` takes ${MOST_FIELDS} unasked.`,
      { hint: "Name each with --field." },
    );
  }

  async #agree({ repository }: Workspace, beginning: RunStart): Promise<Pick<SessionState, "invocables" | "vet">> {
    const { invocables: names, builtIns } = this.options;
    const { start } = beginning;
    const invocables = (names.length > 0 ? names : ["triad"]).flatMap((name) =>
      findWorkers(beginning, start.field, name, builtIns),
    );
    const editing = invocables.find(({ mode }) => mode === "files");
    if (editing)
      throw new FieldworkError("USAGE", `${editing.name} edits files, which \`watch\` does not run.`, {
        hint: "Use `fieldwork run`.",
      });
    // A program that was named may dispatch any other that is defined now.
    const defined = invocables.every(({ builtIn }) => builtIn) ? [] : start.records.find(KEY.inside("invocables"));
    const reachable = defined.flatMap(({ chunk }) => {
      try {
        return findInvocables(start.field, [lastSegment(chunk?.location ?? "")], builtIns);
      } catch {
        return [];
      }
    });
    return { invocables, vet: await consentTo(repository, start, reachable) };
  }
}

interface Position {
  head: string | undefined;
  ledger: string | undefined;
}

/** A commit or a pull counts as edits. A new run is needed after a verdict, or a change of branch or configuration. */
async function reasonForNewRun(
  watching: WatchingRun,
  was: Position,
  is: Position,
  changes: readonly TreeChange[],
): Promise<string | undefined> {
  const { repository, record, dispatches } = watching.live;
  if (changes.some(({ path }) => path === CONFIG_FILE)) return `${CONFIG_FILE} changed`;
  if (was.head && is.head !== was.head && !(is.head && (await repository.isAncestor(was.head, is.head))))
    return "the branch changed";
  if (is.ledger !== was.ledger && watching.isReleased(await readTripRegistry(repository))) return "a trip was closed";
  const judged = is.ledger !== was.ledger && (await readVerdicts(repository)).some(({ run }) => run === record.run);
  if (judged || (is.head !== was.head && (await isMerged(repository, record, is.head))))
    return `run ${record.run} was reviewed`;
  return dispatches.length > DISPATCHES_BEFORE_NEW_RUN ? "the run was full" : undefined;
}
