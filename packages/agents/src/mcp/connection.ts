import { setImmediate as nextTurn } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { asFieldworkError, FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { CONNECTED } from "@fieldwork/ledger/names";
import type { Matching } from "@fieldwork/patterns/match";
import { GuardFiles } from "@fieldwork/policy/rulebook/guard-files";
import { isMerged } from "@fieldwork/review/runs";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { StartOptions } from "@fieldwork/safety/resolution/rerun";
import { requireUnheld } from "@fieldwork/safety/trips/trip";
import { type MeaningOptions, Searcher } from "@fieldwork/search/searcher";
import { slug } from "@fieldwork/store/file-names";
import { IndexDamage } from "@fieldwork/store/index/damage";
import { type FileWatcher, watchWorkspace } from "@fieldwork/store/watch/file-events";
import { Streak } from "@fieldwork/tripwires/streak";
import { livelock, STREAK } from "@fieldwork/tripwires/wires/livelock";
import pLimit from "p-limit";
import type { OpenRun } from "./open-run.ts";
import { type ConnectionScope, Reader } from "./reader.ts";

/** A pause this long resets the loop detection, since the agent was doing something else. */
const PAUSE_MS = 60_000;

const heldIn = ({ held }: Reader): string => new GuardFiles(held.workspace.repository, "held").names().join();

export interface ConnectionOptions extends Pick<ConnectionScope, "field" | "read"> {
  agent: string;
  starter: StartOptions & MeaningOptions;
  /** The workspace as the server found it at its start. Watching it first saves reading it twice. */
  found: { repository: Repository; roots: readonly string[] };
}

/**
 * One agent's connection. It reads the working tree, and becomes a dispatch with its first write. After its run is
 * reviewed, or the branch or rules change, the next write opens a new run.
 */
export class Connection {
  readonly party: ConnectionScope;
  readonly searcher: Searcher;
  readonly #starter: StartOptions;
  readonly #found: ConnectionOptions["found"];
  #reader: Reader | undefined;
  #run: OpenRun | undefined;
  #matching: Matching | undefined;
  #hints: { roots: string; watcher: FileWatcher } | undefined;
  /** The working tree may have changed since the reader, or the run, last saw it. */
  readonly #stale = { reader: true, run: false };
  #isBlind = false;
  #heldRules = "";
  readonly #inTurn = pLimit(1);
  #streak = new Streak();
  #calledAt = 0;

  constructor(
    readonly cwd: string,
    { agent, starter, found, field, read }: ConnectionOptions,
  ) {
    this.party = { agent, invocable: CONNECTED + slug(agent), field, read };
    this.#starter = starter;
    this.searcher = new Searcher(starter);
    this.#found = found;
  }

  /** Runs calls one at a time, so that each sees earlier writes. `request` identifies the call for loop detection. */
  call(request: string, writes: boolean, work: (reader: Reader) => Promise<object>): Promise<string> {
    return this.#inTurn(async () => {
      let outcome = "";
      try {
        const attempt = async (): Promise<object> => work(await this.#fresh());
        outcome = JSON.stringify(await attempt().catch((error) => this.#pastDamage(error, writes).then(attempt)));
        return outcome;
      } catch (error) {
        outcome = asFieldworkError(error).message;
        throw error;
      } finally {
        // A write's reply is left out of the loop check, because it has a new chunk id even when the write is a repeat.
        await this.#watchForLoop(crc32(writes ? "" : outcome, crc32(request)), writes);
      }
    });
  }

  /** Reads the workspace and loads the model before the agent asks. What fails here fails again at the first call, which says why. */
  prepare(): void {
    this.#inTurn(async () => this.searcher.prepare((await this.#fresh()).held.workspace)).catch(() => undefined);
  }

  /** Does something as its dispatch, and says in which run that landed. */
  async write<T extends object>(
    field: string | undefined,
    work: (dispatch: Dispatch, run: OpenRun) => Promise<T>,
  ): Promise<T & { run: string }> {
    const run = await this.#opened(field);
    if (field !== undefined) requireUnheld(run.registry, this.party.invocable, field);
    // A refusal may have tripped a wire, and the next call should find its report.
    const result = await work(run.dispatch, run).finally(() => run.wires.idle());
    await run.wrote(field);
    return { ...result, run: run.live.record.run };
  }

  async matching(): Promise<Matching> {
    if (this.#matching) return this.#matching;
    const { Matching } = await import("@fieldwork/patterns/match");
    const { model, onEvent } = this.#starter;
    const matching = new Matching(this.cwd, { model, onEvent, party: this.party });
    await matching.follow();
    this.#matching = matching;
    return matching;
  }

  async close(): Promise<void> {
    await this.#inTurn(() => undefined);
    await Promise.all([this.#hints?.watcher.close(), this.#closeRun(), this.#matching?.close(), this.searcher.close()]);
    await this.#reader?.held.release();
  }

  async #fresh(): Promise<Reader> {
    if (!this.#hints) await this.#watch(this.#found.repository, this.#found.roots);
    // Lets a pending file event run first, in case a file was saved just before this call.
    await nextTurn();
    // Holding or releasing a rule changes no watched file, so it is checked here.
    if (this.#reader && heldIn(this.#reader) !== this.#heldRules) {
      await this.#closeRun();
      this.#stale.reader = true;
    }
    if (this.#reader && !this.#stale.reader && !this.#isBlind) return this.#reader;
    this.#stale.reader = false;
    const [old, run] = [this.#reader, this.#run];
    this.#reader = undefined;
    await old?.held.release();
    const reader = await Reader.open(this.cwd, this.party, run?.live.record.run);
    this.#reader = reader;
    this.#heldRules = heldIn(reader);
    const { repository, store } = reader.held.workspace;
    // What was saved before a watch began has had no event, so the workspace is read again.
    if (await this.#watch(repository, store.layout.roots)) return this.#fresh();
    if (!run) return reader;
    const { run: id } = run.live.record;
    const isJudged =
      reader.verdicts.some((verdict) => verdict.run === id) ||
      (await isMerged(repository, run.live.record, store.status.head));
    if (isJudged) {
      await this.#closeRun();
      this.#stale.reader = true;
      return this.#fresh();
    }
    reader.add(run.written);
    return reader;
  }

  /** False if these folders were watched already. */
  async #watch(repository: Repository, folders: readonly string[]): Promise<boolean> {
    const roots = folders.join("\0");
    if (this.#hints?.roots === roots) return false;
    await this.#hints?.watcher.close();
    const hint = (): unknown => Object.assign(this.#stale, { reader: true, run: true });
    const onError = (): void => {
      this.#isBlind = true;
    };
    this.#hints = { roots, watcher: await watchWorkspace(repository, folders, hint, onError) };
    this.#stale.reader = true;
    return true;
  }

  /** Drops a damaged index. Only a read is then retried, since a write may have taken effect. */
  async #pastDamage(error: unknown, writes: boolean): Promise<void> {
    if (!(error instanceof IndexDamage)) throw error;
    this.#stale.reader = true;
    await this.#closeRun();
    if (writes) throw error;
  }

  async #closeRun(): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    await run?.close();
  }

  async #opened(field: string | undefined): Promise<OpenRun> {
    // Its files would land in the private checkout's own repository, which is thrown away.
    if (process.env.FIELDWORK_DISPATCH)
      throw new FieldworkError(
        "POLICY_VIOLATION",
        "You are at work in a Fieldwork run already. Save notes as files under fields/.",
      );
    const isBehind = this.#stale.run || this.#isBlind;
    this.#stale.run = false;
    // Closes a run whose writer failed. Opening the next run recovers it.
    if (this.#run?.live.writer.hasFailed) await this.#closeRun().catch(() => undefined);
    // A new run finds out whether the trip that parked the last one is still open.
    if (this.#run && (this.#run.dispatch.stopping.signal.aborted || (isBehind && !(await this.#run.catchUp()))))
      await this.#closeRun();
    if (this.#run) return this.#run;
    const { OpenRun } = await import("./open-run.ts");
    const home = field ?? this.#reader?.boundary?.write[0] ?? this.#reader?.readable.fields()[0] ?? "patterns";
    this.#run = await OpenRun.open(this.cwd, this.party, this.#reader?.boundary, home, this.#starter, (written) =>
      this.#reader?.add(written),
    );
    return this.#run;
  }

  async #watchForLoop(turn: number, writes: boolean): Promise<void> {
    const now = performance.now();
    if (now - this.#calledAt > PAUSE_MS) this.#streak = new Streak();
    this.#calledAt = now;
    this.#streak.add(turn, writes, now);
    if (this.#streak.steps < STREAK.steps) return;
    const streak = { ...this.#streak.summary(), dispatch: "", siblingAtWork: false };
    const [violation] = await livelock.check({ streak });
    if (!violation) return;
    this.#streak = new Streak();
    const { dispatch, wires } = await this.#opened(undefined);
    wires.trip({ streak: { ...streak, dispatch: dispatch.member.id } });
    await wires.idle();
    if (!dispatch.stopping.signal.aborted) return;
    throw new FieldworkError(
      "POLICY_VIOLATION",
      `This connection is going round in circles, and was paused. ${violation.message}`,
      {
        hint: "Stop, and tell the user. `fieldwork trips` shows them how to go on.",
      },
    );
  }
}
