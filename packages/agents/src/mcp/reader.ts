import { statSync } from "node:fs";
import { join } from "node:path";
import { type Entry, Transition, type View, Walk } from "@fieldwork/core";
import { type Terms, termsOf } from "@fieldwork/governance/policy/terms";
import { readVerdicts, type Verdict } from "@fieldwork/ledger/verdicts";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import { CaveatFinder } from "@fieldwork/search/caveats/caveats";
import { type Doubts, readDoubts } from "@fieldwork/search/caveats/doubts";
import type { State } from "@fieldwork/store/store";
import { lookUp } from "@fieldwork/workspace/lookup";
import { ReadableField } from "../briefing/readable-field.ts";
import { mayRead } from "../file-rules.ts";
import { type OpenWorkspace, openWorkspace } from "./open-workspace.ts";
import { readUnreviewed, type Unreviewed } from "./unreviewed.ts";

/** No watcher sees the code or the runs, so git is asked about them. Calls that come together share one answer. */
const DOUBTS_MS = 250;

/** Who is connected, and what the person has let it reach. */
export interface ConnectionScope {
  agent: string;
  invocable: string;
  field?: string[];
  read?: string[];
}

/** The working tree at one moment, with an agent's unreviewed notes on top. Reading needs no run, and so leaves nothing behind. */
export class Reader {
  /** Undefined where it may reach every field. */
  readonly boundary: { read: string[]; write: string[] } | undefined;
  readonly #walk: Walk;
  readonly #runs = new Map<string, string>();
  #pending = new Map<string, Entry>();
  #readable: ReadableField | undefined;
  #doubts: { read: Doubts; at: number; staged: number | undefined; view?: View; finder?: CaveatFinder } | undefined;

  private constructor(
    readonly held: OpenWorkspace,
    readonly state: State,
    readonly terms: Terms,
    readonly verdicts: readonly Verdict[],
    { field, read = [] }: ConnectionScope,
  ) {
    const ids = (typed: string[]): string[] =>
      typed.map((each) =>
        lookUp(held.workspace, state, each, "The user gave it to `fieldwork mcp`, and must correct it."),
      );
    this.boundary = field && { write: ids(field), read: ids([...field, ...read]) };
    this.#walk = new Walk(state.records);
  }

  /** `live` is the run that this connection is writing to, which git may not have all of yet. */
  static async open(cwd: string, party: ConnectionScope, live: string | undefined): Promise<Reader> {
    const held = await openWorkspace(cwd);
    try {
      const { workspace } = held;
      const [state, book, verdicts] = await Promise.all([
        workspace.store.working(),
        readRulebook(workspace),
        readVerdicts(workspace.repository),
      ]);
      const reader = new Reader(held, state, termsOf(book, party), verdicts, party);
      reader.add(await readUnreviewed(workspace, state, verdicts, party.invocable, live));
      return reader;
    } catch (error) {
      await held.release();
      throw error;
    }
  }

  /** The person's own file wins over one of the same path. */
  add(unreviewed: Unreviewed): void {
    for (const [path, { entry, run }] of unreviewed) {
      if (this.state.records.get(path)) continue;
      this.#pending.set(path, entry);
      this.#runs.set(path, run);
      this.#readable = undefined;
    }
  }

  get readable(): ReadableField {
    if (this.#pending.size > 0) this.#walk.follow(new Transition(this.#walk.field, this.#pending), this.#pending);
    this.#pending = new Map();
    this.#readable ??= new ReadableField(this.#walk.field, this.terms, this.boundary?.read);
    return this.#readable;
  }

  /** What is known against the notes that it may read. */
  async caveats(): Promise<CaveatFinder> {
    const { workspace } = this.held;
    const staged = statSync(join(workspace.repository.gitDir, "index"), { throwIfNoEntry: false })?.mtimeMs;
    if (!this.#doubts || this.#doubts.staged !== staged || performance.now() - this.#doubts.at > DOUBTS_MS)
      this.#doubts = { read: await readDoubts(workspace, this.state.records.size), staged, at: performance.now() };
    const { view } = this.readable;
    if (this.#doubts.view !== view || !this.#doubts.finder) {
      const finder = new CaveatFinder(workspace.repository, view, this.#doubts.read, (path) => mayRead(this, path));
      Object.assign(this.#doubts, { view, finder });
      return finder;
    }
    return this.#doubts.finder;
  }

  /** The run that holds this chunk, if nobody has reviewed it. */
  runOf(id: string): string | undefined {
    return this.#runs.size > 0 ? this.#runs.get(this.readable.field.file(id)?.path ?? "") : undefined;
  }
}
