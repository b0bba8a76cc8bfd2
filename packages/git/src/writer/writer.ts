import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, messageOf } from "@fieldwork/core";
import { reached } from "../fault-points.ts";
import { makePrivate, privateRef } from "../refs/private-refs.ts";
import type { Repository } from "../repository.ts";
import { CommitGraph, type GraphCommit, type JournalCommit } from "./commit-graph.ts";
import { isCollectedDuring, missingAmong, packAgainstPruning } from "./gc.ts";
import { dropStaging, Importer, refOf, requireSafePath, swapBranch } from "./importer.ts";
import { Journal, type JournalEntry } from "./journal.ts";

/** How long a commit may wait before other processes can see it on its branch. */
const PUBLISH_AFTER_MS = 500;
/** The pause before each restart in a row, with nothing published in between. Pruning kills git for as long as it lasts. */
const RESTART_PAUSES_MS = [0, 0, 25, 50, 100, 200, 400, 400];

/** The objects that an entry only names, so that the journal cannot bring them back. */
function externalObjects(entry: JournalEntry): string[] {
  if ("start" in entry) return entry.base ? [entry.base] : [];
  return "step" in entry
    ? entry.step.files.flatMap(([, file]) => (typeof file === "object" && file ? file.id : []))
    : [];
}

/**
 * Writes commits to branches of its own. A commit is acknowledged once it is in the synced journal and git has
 * named it; branches move later, in groups. Replaying the journal gives the same commits with the same ids.
 */
export class BranchWriter {
  readonly history = new CommitGraph();
  /** The caller's last note in the journal, which recovery uses to finish the caller's work. */
  lastNote: unknown;
  onFailure = (): void => undefined;
  /** Branches that somebody else moved, each with the branch that holds our commits instead. */
  readonly diverted = new Map<string, string>();
  readonly #published = new Map<string, string>();
  readonly #unlisted = new Set<string>();
  /** The commits that its branches start from, each with whether it is known to be safe from garbage collection. */
  readonly #bases = new Map<string, boolean>();
  /** The mark of the last commit that depends on an object which no ref may hold yet. */
  #lastUnheld = 0;
  /** The blobs that commits have named since the last checkpoint. */
  readonly #unheldBlobs = new Set<string>();
  #holding = { mark: 0, done: Promise.resolve() };
  #privacy: "none" | "due" | "done" = "none";
  #importer: Importer;
  #ids: Promise<string>[] = [];
  #retired: Promise<unknown> | undefined;
  #restarts = 0;
  #syncing: Promise<void> | undefined;
  #publishing: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #failure: unknown;

  private constructor(
    private readonly repository: Repository,
    private readonly journal: Journal,
  ) {
    this.#importer = new Importer(repository, journal.id);
  }

  static open(repository: Repository, id: string): BranchWriter {
    return new BranchWriter(repository, Journal.create(repository, id));
  }

  /** Carries on where a dead writer stopped. */
  static async resume(repository: Repository, journal: Journal): Promise<BranchWriter> {
    const entries = journal.read();
    reached("recovery.read");
    // A commit is acknowledged only once a ref holds the objects that it needs, so one with a missing object never was,
    // and can be cut.
    const missing = await missingAmong(repository, entries.flatMap(externalObjects));
    const broken = entries.findIndex((entry) => externalObjects(entry).some((id) => missing.has(id)));
    const whole = broken < 0 ? entries : journal.keepOnly(broken);
    const writer = new BranchWriter(repository, journal);
    // Branches without any work are not created: they would stay for ever, with nothing to say what they are.
    if (whole.some((entry) => !("start" in entry || "private" in entry)))
      for (const entry of whole) writer.#take(entry);
    return writer;
  }

  /** An `unlisted` branch gets no ref: its commits last only by being merged. */
  start(branch: string, base: string, unlisted?: "unlisted"): void {
    this.#record({ start: branch, base, ...(unlisted && { unlisted: true }) });
  }

  /** Makes all its branches private before any of them moves again. */
  keepPrivate(): void {
    if (!this.isPrivate) this.#record({ private: true });
  }

  get isPrivate(): boolean {
    return this.#privacy !== "none";
  }

  note(note: unknown): void {
    // Nobody waits for a note, so a failed writer drops it. The failure reaches callers through their commits.
    if (!this.#failure) this.#record({ note });
  }

  /** Adds a commit to the history at once. It may be lost in a crash until `durable` resolves. */
  commit(step: Omit<JournalCommit, "time">): GraphCommit {
    for (const [path] of step.files) requireSafePath(this.repository.toGit(path));
    const entry = { step: { ...step, time: Math.floor(Date.now() / 1000) } };
    this.#record(entry);
    const commit = this.history.commits.at(-1) as GraphCommit;
    if (commit.mark === 1 || externalObjects(entry).length > 0) {
      this.#lastUnheld = commit.mark;
      for (const id of externalObjects(entry)) this.#unheldBlobs.add(id);
      setImmediate(() => this.#hold().catch(() => undefined));
    }
    return commit;
  }

  /** Moves a branch to a commit that is ahead of it. */
  forward(branch: string, { mark }: GraphCommit): void {
    this.#record({ forward: branch, to: mark });
  }

  /** Resolves to the commit's id once it would survive a crash. */
  async durable({ mark }: GraphCommit): Promise<string> {
    await this.#syncing;
    if (this.#failure) throw this.#failure;
    await this.#hold();
    return this.#withImporter(() => this.#idOf(mark));
  }

  /** A failed writer takes no more writes. What it acknowledged is recovered from its journal once it is closed. */
  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    this.onFailure();
  }

  /** Moves every branch to its last commit. */
  publish(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const publishing = this.#publishing.then(() => this.#publishNow());
    // The journal still holds what was not published, so the next attempt, or the next command, makes up for it.
    this.#publishing = publishing.catch(() => undefined);
    return publishing;
  }

  /** Publishes, and resolves to where that has left a branch. */
  async publishedTip(branch: string): Promise<string> {
    await this.publish();
    return this.#published.get(branch) ?? "";
  }

  /** Publishes everything. The journal is dropped only if that worked. */
  async close(): Promise<void> {
    try {
      await this.publish();
      reached("writer.published");
      await Promise.all([this.#importer.close(), this.#retired]);
      await dropStaging(this.repository, this.journal.id);
      reached("writer.unstaged");
    } catch (error) {
      this.#failure ??= error;
      await this.#importer.close();
      this.journal.release();
      throw error;
    }
    this.journal.discard();
  }

  #record(entry: JournalEntry): void {
    if (this.#failure) throw this.#failure;
    this.#take(entry);
    this.journal.append(entry);
    // One sync serves every write of this turn of the event loop, while git hashes them on another core.
    this.#syncing ??= new Promise<void>((resolve) => setImmediate(resolve)).then(() => {
      this.#syncing = undefined;
      try {
        this.journal.sync();
      } catch (cause) {
        this.#fail(new FieldworkError("GIT_FAILED", `Could not write the journal: ${messageOf(cause)}`, { cause }));
      }
    });
    this.#timer ??= setTimeout(() => this.publish().catch(() => undefined), PUBLISH_AFTER_MS);
  }

  #take(entry: JournalEntry): void {
    if ("start" in entry) {
      this.history.start(entry.start, entry.base);
      if (entry.base && !this.#bases.has(entry.base)) this.#bases.set(entry.base, false);
      if (entry.unlisted) this.#unlisted.add(entry.start);
    } else if ("step" in entry) this.#send(this.history.add(entry.step));
    else if ("forward" in entry) this.history.forward(entry.forward, entry.to);
    else if ("private" in entry) this.#privacy = "due";
    else this.lastNote = entry.note;
  }

  #send(commit: GraphCommit): void {
    const id = this.#importer.commit(commit);
    // Whoever needs the id meets the failure in `#withImporter`.
    id.catch(() => undefined);
    this.#ids.push(id);
  }

  #idOf(mark: number): Promise<string> {
    return this.#ids[mark - 1] as Promise<string>;
  }

  /** If git died or lost objects, starts it again on the whole history, which gives every commit its old id. */
  async #withImporter<T>(ask: () => Promise<T>): Promise<T> {
    for (;;) {
      if (this.#failure) throw this.#failure;
      const importer = this.#importer;
      try {
        return await ask();
      } catch (error) {
        if (!(error instanceof FieldworkError) || error.code !== "GIT_FAILED") throw error;
        if (importer === this.#importer) await sleep(RESTART_PAUSES_MS[this.#restarts]);
        if (importer !== this.#importer) continue;
        if (this.#restarts++ >= RESTART_PAUSES_MS.length) this.#fail(error);
        if (this.#failure) throw this.#failure;
        this.#retired = Promise.all([this.#retired, importer.close()]);
        this.#importer = new Importer(this.repository, this.journal.id);
        this.#ids = [];
        for (const commit of this.history.commits) this.#send(commit);
      }
    }
  }

  /**
   * Resolves once staging refs hold the outside objects that the commits so far need: a snapshot, or a blob of the
   * person's.
   */
  #hold(): Promise<void> {
    if (this.#holding.mark < this.#lastUnheld) {
      reached("writer.holding");
      this.#holding = { mark: this.#lastUnheld, done: this.#withImporter(() => this.#checkpoint()) };
    }
    return this.#holding.done;
  }

  /** Puts every commit so far on disk, where not even a garbage collection that is under way can take it. */
  async #checkpoint(): Promise<void> {
    const repository = this.repository;
    const tips = this.history.tips().flatMap(([, tip]) => (typeof tip === "string" ? [] : this.#idOf(tip.mark)));
    const lent = [...this.#unheldBlobs];
    const isAtRisk = await isCollectedDuring(repository, () => this.#importer.checkpoint());
    // Git looked for a blob when it was named, and a collection may have come and gone since.
    const [gone] = lent.length > 0 ? await missingAmong(repository, lent) : [];
    if (gone) throw new FieldworkError("GIT_FAILED", `Git has pruned ${gone} before a ref could hold it.`);
    for (const id of lent) this.#unheldBlobs.delete(id);
    const unsure = [...this.#bases].flatMap(([base, isSafe]) => (isSafe ? [] : base));
    const head = unsure.length > 0 ? await repository.commitOf("HEAD") : undefined;
    if (unsure.some((base) => base !== head)) await packAgainstPruning(repository, unsure, head ? [head] : []);
    for (const base of unsure) this.#bases.set(base, true);
    if (isAtRisk) await packAgainstPruning(repository, await Promise.all(tips), [...this.#bases.keys()]);
  }

  async #publishNow(): Promise<void> {
    const tips = await Promise.all(
      this.history
        .tips()
        .map(async ([branch, tip]) => [branch, typeof tip === "string" ? tip : await this.durable(tip)] as const),
    );
    const isDue = (branch: string, id: string): boolean =>
      !this.#unlisted.has(branch) && this.#published.get(branch) !== id;
    if (!tips.some(([branch, id]) => isDue(branch, id))) return;
    await this.#withImporter(async () => {
      await this.#checkpoint();
      reached("writer.checkpointed");
      if (this.#privacy === "due") {
        await makePrivate(this.repository, [...tips.map(([branch]) => branch), ...this.diverted.values()]);
        this.#privacy = "done";
      }
      for (const [branch, id] of tips) {
        if (!isDue(branch, id)) continue;
        await this.#move(branch, id);
        this.#published.set(branch, id);
        reached("writer.moved");
      }
    });
    this.#restarts = 0;
  }

  /** Only ever moves a branch forward. If somebody else committed to it, their commits and ours both stay. */
  async #move(branch: string, id: string): Promise<void> {
    const repository = this.repository;
    const name = this.diverted.get(branch) ?? branch;
    const ref = this.#privacy === "done" && refOf(name) !== name ? privateRef(name) : refOf(name);
    if (await swapBranch(repository, ref, this.#published.get(branch), id)) return;
    const current = await repository.commitOf(ref);
    if (current && (await repository.isAncestor(id, current))) return;
    if (!current || (await repository.isAncestor(current, id))) {
      if (await swapBranch(repository, ref, current, id)) return;
      return this.#move(branch, id);
    }
    this.diverted.set(branch, `${name}-kept`);
    return this.#move(branch, id);
  }
}
