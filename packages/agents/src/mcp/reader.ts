import { type Entry, Transition, Walk } from "@fieldwork/core";
import { type Terms, termsOf } from "@fieldwork/governance/policy/terms";
import { readVerdicts, type Verdict } from "@fieldwork/ledger/verdicts";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import type { State } from "@fieldwork/store/store";
import { lookUp } from "@fieldwork/workspace/lookup";
import { ReadableField } from "../briefing/readable-field.ts";
import { type OpenWorkspace, openWorkspace } from "./open-workspace.ts";
import { readUnreviewed, type Unreviewed } from "./unreviewed.ts";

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

  /** The run that holds this chunk, if nobody has reviewed it. */
  runOf(id: string): string | undefined {
    return this.#runs.size > 0 ? this.#runs.get(this.readable.field.file(id)?.path ?? "") : undefined;
  }
}
