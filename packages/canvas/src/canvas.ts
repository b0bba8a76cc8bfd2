import { EventEmitter } from "node:events";
import { mkdirSync, watch } from "node:fs";
import type { View } from "@fieldwork/core";
import { messageOf } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { journalFolder } from "@fieldwork/git/writer/journal";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import type { RunRecord } from "@fieldwork/ledger/run-record";
import { requireNoDispatch } from "@fieldwork/policy/rulebook/require-person";
import { readProposal } from "@fieldwork/review/findings";
import { type RunSummary, runs } from "@fieldwork/review/runs";
import { type Hit, Searcher } from "@fieldwork/search/searcher";
import { Debouncer } from "@fieldwork/store/watch/debouncer";
import { type FileWatcher, watchWorkspace } from "@fieldwork/store/watch/file-events";
import { conflictsKeptAt } from "@fieldwork/workspace/drift/kept-conflicts";
import { hookStatus } from "@fieldwork/workspace/hooks/status";
import { commitNamed, inWorkspace, recoverAbandoned, type Workspace } from "@fieldwork/workspace/workspace";
import { RunFeed } from "./feed.ts";
import { GraphState } from "./graph-state.ts";
import { Journals } from "./journals.ts";
import { keepRecent, WorkingTree } from "./working-tree.ts";

/** What has changed: the working tree, a run at work, git's branches and hooks, or what is known of past findings. */
export type Topic = "field" | "live" | "refs" | "trend";

/** Which state a page shows: the working tree, that with a run's proposals, or a revision. */
export interface StateChoice {
  run?: string;
  at?: string;
}

const SETTLE_MS = 5;
/** Events get lost, and a process that dies sends none. */
const POLL_MS = 1500;

/** The workspace as it changes, for as long as `fieldwork ui` runs. It holds no lock, and writes nothing by itself. */
export class Canvas extends EventEmitter<{ change: [Topic] }> {
  readonly journals: Journals;
  /** Why what is shown may be out of date. */
  fault: string | undefined;
  #isReconfigured = false;
  #runs: Promise<RunSummary[]> | undefined;
  #refs: string | undefined;
  #hints: Promise<FileWatcher> | undefined;
  #stop: (() => Promise<void>) | undefined;
  #hint: (() => void) | undefined;
  readonly #feeds = new Map<string, Promise<{ feed: RunFeed; taken: number }>>();
  readonly #past = new Map<string, GraphState>();

  private constructor(
    readonly repository: Repository,
    private working: WorkingTree,
    private readonly searcher: Searcher,
  ) {
    super();
    this.setMaxListeners(0);
    this.journals = new Journals(repository);
  }

  /** `engine` is the path of the program, which runs and searches are started from. */
  static async open(cwd: string, model: string | undefined, engine: string): Promise<Canvas> {
    const repository = await Repository.find(cwd);
    // Whoever holds the token accepts as a person, and whoever starts the canvas is given it.
    requireNoDispatch(repository);
    await recoverAbandoned(repository);
    const canvas = new Canvas(repository, await WorkingTree.open(repository), new Searcher({ model, engine }));
    await canvas.#follow();
    return canvas;
  }

  /** For reading states by their commit. Its `status` is old, so whatever needs that goes through `fresh`. */
  get workspace(): Workspace {
    return { store: this.working.store, repository: this.repository, cwd: this.repository.root };
  }

  fresh<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    return inWorkspace(this.repository.root, work);
  }

  /** The runs that git knows, newest first. */
  runs(): Promise<RunSummary[]> {
    this.#runs ??= this.fresh(runs).then(
      (found) => found.runs,
      (error) => {
        this.#runs = undefined;
        throw error;
      },
    );
    return this.#runs;
  }

  async feedOf(run: string): Promise<{ feed: RunFeed; record: RunRecord }> {
    const ongoing = this.journals.get(run);
    if (ongoing) {
      const kept = await this.#keepFeed(run, async () => new RunFeed(await this.workspace.store.at(ongoing.start)));
      for (; kept.taken < ongoing.steps.length; ) {
        const step = ongoing.steps[kept.taken++];
        if (step) kept.feed.take(this.repository, step);
      }
      return { feed: kept.feed, record: ongoing.record };
    }
    const target = await requireTarget(this.repository, run);
    const read = async (): Promise<RunFeed> => RunFeed.of(await readProposal(this.workspace, target));
    return { feed: (await this.#keepFeed(`${run} ${target.runTip}`, read)).feed, record: target.record };
  }

  async sceneOf({ run, at }: StateChoice): Promise<GraphState> {
    if (at !== undefined) {
      const commit = await commitNamed(this.workspace, at);
      const scene =
        this.#past.get(commit) ?? new GraphState((await this.workspace.store.at(commit)).records, new Map());
      return keepRecent(this.#past, commit, scene);
    }
    if (run === undefined) return this.working.scene;
    const { feed } = await this.feedOf(run);
    return this.working.sceneWith(run, feed);
  }

  async search(view: View, text: string, limit: number): Promise<Hit[]> {
    return (await this.searcher.search({ workspace: this.workspace, working: this.working.state, view }, text, limit))
      .hits;
  }

  /** Reads what a first page will ask for, while the person is still opening it. */
  warm(): void {
    Promise.all([this.runs(), this.sceneOf({}).then((scene) => scene.prepare())]).catch(this.#fail);
  }

  /** Called after a write of our own, whose result is about to be asked for. */
  async touched(): Promise<void> {
    this.#hint?.();
    await this.#lookAtRefs();
  }

  async close(): Promise<void> {
    await this.#stop?.();
    await (await this.#hints)?.close();
    await this.searcher.close();
    this.working.store.close();
  }

  #keepFeed(key: string, read: () => Promise<RunFeed>): Promise<{ feed: RunFeed; taken: number }> {
    const reading = this.#feeds.get(key) ?? read().then((feed) => ({ feed, taken: 0 }));
    reading.catch(() => this.#feeds.delete(key));
    return keepRecent(this.#feeds, key, reading);
  }

  async #follow(): Promise<void> {
    const debouncer = (look: () => Promise<void>): Debouncer =>
      new Debouncer(() => look().catch(this.#fail), SETTLE_MS);
    const files = debouncer(() => this.#lookAtFiles());
    const journals = debouncer(async () => this.#lookAtJournals());
    const refs = debouncer(async () => {
      await recoverAbandoned(this.repository);
      await this.#lookAtRefs();
    });
    this.#hint = files.trigger;
    mkdirSync(journalFolder(this.repository), { recursive: true });
    const watcher = watch(journalFolder(this.repository), journals.trigger).on("error", this.#fail);
    const poll = setInterval(() => {
      if (this.listenerCount("change") > 0) for (const each of [journals, refs]) each.trigger();
    }, POLL_MS);
    this.#stop = async () => {
      clearInterval(poll);
      watcher.close();
      await Promise.all([files, journals, refs].map((each) => each.close()));
    };
    this.#watchFiles();
    this.journals.look();
    await this.#lookAtRefs();
  }

  /** Watching a large folder takes a while to start. Nothing waits for that, so the files are scanned once more afterwards. */
  #watchFiles(): void {
    const hint = (): void => this.#hint?.();
    this.#hints = watchWorkspace(this.repository, this.working.store.layout.roots, hint, this.#fail);
    this.#hints.then(hint, this.#fail);
  }

  readonly #fail = (error: unknown): void => {
    const fault = messageOf(error);
    if (fault === this.fault) return;
    this.fault = fault;
    this.emit("change", "refs");
  };

  async #lookAtFiles(): Promise<void> {
    const outcome = this.#isReconfigured ? "reconfigured" : await this.working.scan();
    if (outcome === "reconfigured") {
      this.#isReconfigured = true;
      const [old, oldHints] = [this.working, this.#hints];
      this.working = await WorkingTree.open(this.repository);
      this.#isReconfigured = false;
      this.#watchFiles();
      for (const cache of [this.#feeds, this.#past]) cache.clear();
      old.store.close();
      await (await oldHints)?.close();
    }
    if (outcome !== "same") this.emit("change", "field");
    if (this.fault === undefined) return;
    this.fault = undefined;
    this.emit("change", "refs");
  }

  #lookAtJournals(): void {
    const { began, wrote, ended } = this.journals.look();
    if (ended) this.#runs = undefined;
    if (wrote || ended) this.emit("change", "live");
    if (began || ended) this.emit("change", "refs");
  }

  async #lookAtRefs(): Promise<void> {
    const listed = await this.repository.git.attempt(["show-ref", "--head"]);
    // A run at work moves its branches all the time, and its journal has told that already.
    const ongoing = this.journals.all().map(({ record }) => record.run);
    const isNews = (line: string): boolean =>
      !/ refs\/fieldwork\/(?!ledger$)/.test(line) && !ongoing.some((id) => line.includes(id));
    const refs = JSON.stringify([
      listed.stdout.split("\n").filter(isNews),
      await hookStatus(this.repository),
      conflictsKeptAt(this.repository),
    ]);
    if (refs === this.#refs) return;
    this.#refs = refs;
    this.#runs = undefined;
    this.emit("change", "refs");
  }
}
