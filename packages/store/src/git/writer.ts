import { rmSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { type Commit, History, type Step } from "./history.ts";
import { dropStaging, Importer, requireSafePath, swapBranch } from "./importer.ts";
import { Journal, type JournalEntry } from "./journal.ts";
import type { Repository } from "./repository.ts";

/** How long a commit may wait before other processes can see it on its branch. */
const PUBLISH_AFTER_MS = 500;
const IMPORTER_RESTARTS = 3;

/**
 * Writes commits to branches of its own. A commit is acknowledged once it is in the synced journal and git has
 * named it; branches move later, in groups. Replaying the journal gives the same commits with the same ids.
 */
export class Writer {
  readonly history = new History();
  /** What the caller last noted in the journal, for whoever has to finish its work. */
  lastNote: unknown;
  /** Branches that somebody else moved, each with the branch that holds our commits instead. */
  readonly diverted = new Map<string, string>();
  readonly #repository: Repository;
  readonly #journal: Journal;
  readonly #published = new Map<string, string>();
  readonly #unlisted = new Set<string>();
  #importer: Importer;
  #ids: Promise<string>[] = [];
  #restarts = 0;
  #syncing: Promise<void> | undefined;
  #publishing: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #failure: unknown;

  private constructor(repository: Repository, journal: Journal) {
    this.#repository = repository;
    this.#journal = journal;
    this.#importer = new Importer(repository, journal.id);
  }

  static open(repository: Repository, id: string): Writer {
    return new Writer(repository, Journal.create(repository, id));
  }

  /** Carries on where a dead writer stopped. */
  static resume(repository: Repository, journal: Journal): Writer {
    const writer = new Writer(repository, journal);
    for (const entry of journal.read()) writer.#take(entry);
    // Only the dead writer moved these branches, so a lock on one is its leftover.
    for (const [branch] of writer.history.tips())
      rmSync(join(repository.commonDir, "refs/heads", `${branch}.lock`), { force: true });
    return writer;
  }

  /** An `unlisted` branch gets no ref: its commits last only by being merged. */
  start(branch: string, base: string, unlisted?: "unlisted"): void {
    this.#record({ start: branch, base, ...(unlisted && { unlisted: true }) });
  }

  note(note: unknown): void {
    this.#record({ note });
  }

  /** Adds a commit to the history at once. It is promised to nobody until `durable` resolves. */
  commit(step: Omit<Step, "time">): Commit {
    for (const [path] of step.files) requireSafePath(this.#repository.toGit(path));
    this.#record({ step: { ...step, time: Math.floor(Date.now() / 1000) } });
    return this.history.commits.at(-1) as Commit;
  }

  /** Resolves to the commit's id once it would survive a crash. */
  async durable({ mark }: Commit): Promise<string> {
    await this.#syncing;
    if (this.#failure) throw this.#failure;
    return this.#withImporter(() => this.#ids[mark - 1] as Promise<string>);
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

  /** Publishes everything. The journal is dropped only if that worked. */
  async close(): Promise<void> {
    try {
      await this.publish();
      await this.#importer.close();
      await dropStaging(this.#repository, this.#journal.id);
    } catch (error) {
      await this.#importer.close();
      this.#journal.release();
      throw error;
    }
    this.#journal.discard();
  }

  #record(entry: JournalEntry): void {
    if (this.#failure) throw this.#failure;
    this.#take(entry);
    this.#journal.append(entry);
    // One sync serves every write of this turn of the event loop, while git hashes them on another core.
    this.#syncing ??= new Promise<void>((resolve) => setImmediate(resolve)).then(() => {
      this.#syncing = undefined;
      try {
        this.#journal.sync();
      } catch (cause) {
        this.#failure = new FieldworkError("GIT_FAILED", `Could not write the journal: ${cause}`, { cause });
      }
    });
    this.#timer ??= setTimeout(() => this.publish().catch(() => undefined), PUBLISH_AFTER_MS);
  }

  #take(entry: JournalEntry): void {
    if ("start" in entry) {
      this.history.start(entry.start, entry.base);
      if (entry.unlisted) this.#unlisted.add(entry.start);
    } else if ("step" in entry) this.#send(this.history.add(entry.step));
    else this.lastNote = entry.note;
  }

  #send(commit: Commit): void {
    const id = this.#importer.commit(commit);
    // Whoever needs the id meets the failure in `#withImporter`.
    id.catch(() => undefined);
    this.#ids.push(id);
  }

  /** If git died, starts it again on the whole history, which gives every commit its old id. */
  async #withImporter<T>(ask: () => Promise<T>): Promise<T> {
    for (;;) {
      const importer = this.#importer;
      try {
        return await ask();
      } catch (error) {
        if (importer !== this.#importer) continue;
        if (this.#restarts++ >= IMPORTER_RESTARTS) throw error;
        this.#importer = new Importer(this.#repository, this.#journal.id);
        this.#ids = [];
        for (const commit of this.history.commits) this.#send(commit);
      }
    }
  }

  async #publishNow(): Promise<void> {
    const tips = await Promise.all(
      this.history
        .tips()
        .map(async ([branch, tip]) => [branch, typeof tip === "string" ? tip : await this.durable(tip)] as const),
    );
    const moved = tips.filter(([branch, id]) => !this.#unlisted.has(branch) && this.#published.get(branch) !== id);
    if (moved.length === 0) return;
    await this.#withImporter(() => this.#importer.checkpoint());
    for (const [branch, id] of moved) {
      await this.#move(branch, id);
      this.#published.set(branch, id);
    }
  }

  /** Only ever moves a branch forward. If somebody else committed to it, their commits and ours both stay. */
  async #move(branch: string, id: string): Promise<void> {
    const repository = this.#repository;
    const name = this.diverted.get(branch) ?? branch;
    if (await swapBranch(repository, name, this.#published.get(branch), id)) return;
    const current = await repository.commitOf(`refs/heads/${name}`);
    if (current && (await repository.isAncestor(id, current))) return;
    if (!current || (await repository.isAncestor(current, id))) {
      if (await swapBranch(repository, name, current, id)) return;
      throw new FieldworkError("GIT_FAILED", `The branch ${name} is locked by another git process.`);
    }
    this.diverted.set(branch, `${name}-kept`);
    return this.#move(branch, id);
  }
}
