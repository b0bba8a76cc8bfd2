import {
  type Body,
  type Chunk,
  FieldworkError,
  type Judgement,
  type Placement,
  type ScopeResult,
} from "@fieldwork/client";
import type { PairFinding } from "../field/findings.ts";
import type { ModelClient } from "../field/models.ts";
import type { FieldClient } from "../field/reading.ts";
import { type Note, notesOf, pairKey } from "../notes/note.ts";
import type { SentinelClient } from "../sentinel/sentinel.ts";
import { findingOf } from "../tensions/conflict.ts";
import { type Finders, findConflicts } from "../tensions/tensions.ts";

export const FIELD = "field";
export const NO_MODELS: ModelClient = { embed: async () => undefined, judge: async () => undefined };

export function chunk(id: string, body: string | Body, links: string[] = []): Chunk {
  const placements: Placement[] = [
    { chunk_id: id, scope_id: FIELD, type: "instance" },
    ...links.map((scope_id): Placement => ({ chunk_id: id, scope_id, type: "relates", kind: "link" })),
  ];
  return { id, spec: {}, body: typeof body === "string" ? { text: body } : body, placements };
}

export function notes(...bodies: (string | Body)[]): Note[] {
  return notesOf(bodies.map((body, at) => chunk(`n${at}`, body)));
}

export function judging(verdict: (a: string, b: string) => keyof Judgement): ModelClient {
  return {
    ...NO_MODELS,
    judge: async (pairs) =>
      pairs.map(({ a, b }) => ({ contradiction: 0, entailment: 0, neutral: 0, [verdict(a, b)]: 1 })),
  };
}

export async function tensionsIn(
  field: Note[],
  models: ModelClient,
  indexes?: Finders["indexes"],
): Promise<PairFinding[]> {
  return (await findConflicts(field, { models, indexes, announce: () => undefined })).conflicts.map(findingOf);
}

/** A decision record in the usual form. */
export function record(title: string, decision: string, context = "This came up in planning."): string {
  return `# ${title}\n\n## Context\n\n${context}\n\n## Decision\n\n${decision}`;
}

type Completion = Parameters<FieldClient["complete"]>[0];

/** Stands in for the engine, with no siblings. It counts every apply that it does not skip as rejected. */
export class MemoryField {
  chunks: Chunk[];
  readonly rejected = new Set<string>();
  readonly written: string[] = [];
  /** Every request but `wait` and `progress`, as its operation and what it was about. */
  readonly requests: string[] = [];
  /** What others do, one step each time that an archetype waits. */
  meanwhile: (() => unknown)[] = [];
  /** Runs as an apply arrives, before it takes effect. */
  beforeApply: (() => void) | undefined;
  /** Scripts a completion model. */
  script: ((request: Completion) => unknown) | undefined;
  /** Whether made-up embeddings and judgements come back under a model's name. */
  hasModels = false;
  /** The least score of each kind of finding, where it is not the archetype's own. */
  readonly thresholds = new Map<string, number>();
  readonly #cache = new Map<string, string>();
  #seen = new Map<string, string>();

  constructor(chunks: Chunk[]) {
    this.chunks = structuredClone(chunks);
  }

  placed(kind: string): Placement[] {
    return this.chunks.flatMap(({ placements }) => placements).filter((placement) => placement.kind === kind);
  }

  /** A person's write, or with no text their removal. As under `watch`, it withdraws the findings about the note. */
  edit(id: string, text?: string): void {
    const gone = new Set([id]);
    for (const { id: other, placements } of this.chunks) {
      const needs = ({ scope_id, kind = "" }: Placement): boolean =>
        gone.has(scope_id) && /question|source|answer/.test(kind);
      if (other.includes("\n") && placements.some(needs)) gone.add(other);
    }
    this.chunks = this.chunks.filter((each) => !gone.has(each.id));
    for (const each of this.chunks) each.placements = each.placements.filter(({ scope_id }) => !gone.has(scope_id));
    if (text !== undefined) this.chunks.push(chunk(id, text));
  }

  #versions(): Map<string, string> {
    return new Map(this.chunks.map((each) => [each.id, JSON.stringify(each)]));
  }

  #scope(id: string): ScopeResult {
    const scope = this.chunks.filter((each) => each.id === id);
    if (id !== FIELD && scope.length === 0) throw new FieldworkError("NOT_FOUND", `No chunk ${id}`);
    if (this.#seen.size === 0) this.#seen = this.#versions();
    const on = this.chunks.filter((each) => each.placements.some((p) => p.scope_id === id && p.type === "instance"));
    const isWithin = ({ placements }: Chunk): boolean =>
      placements.some(
        (p) =>
          p.scope_id === FIELD || this.chunks.some((c) => c.id === p.scope_id && p.type === "instance" && isWithin(c)),
      );
    const items = id === FIELD ? this.chunks.filter(isWithin) : [];
    const chunks = { total: 0, in_scope: 0, instance: on.length, relates: 0, items };
    return structuredClone({ scope, head: "", connected: [], chunks });
  }

  #ask(request: string): string {
    this.requests.push(request);
    return this.hasModels ? "made-up" : "lexical";
  }

  readonly client: SentinelClient = {
    notify: async () => undefined,
    cache: async (key, text) => (text === undefined ? this.#cache : this.#cache.set(key, text)).get(key),
    field: async () => FIELD,
    threshold: async (kind, base) => this.thresholds.get(kind) ?? base,
    progress: async () => undefined,
    canComplete: async () => this.script !== undefined,
    complete: async (request) => {
      this.#ask(`complete ${request.prompt}`);
      return { model: "scripted", text: "", value: this.script?.(request) };
    },
    embed: async (texts) => ({
      model: this.#ask(`embed ${texts}`),
      vectors: texts.map(({ length }) => Float32Array.of(Math.cos(length), Math.sin(length))),
    }),
    judge: async (pairs) => ({
      model: this.#ask(`judge ${pairs.flatMap(Object.values)}`),
      judgements: pairs.map(() => ({ contradiction: 0, entailment: 0, neutral: 1 })),
    }),
    scope: async ([id = ""]) => {
      this.#ask(`scope ${id}`);
      return this.#scope(id);
    },
    waitFor: async () => ({ quiet: false, head: "", changed: [], removed: [] }),
    wait: async () => {
      const step = this.meanwhile.shift();
      const before = this.#seen;
      await step?.();
      this.#seen = this.#versions();
      const changed = [...this.#seen].filter(([id, version]) => before.get(id) !== version).map(([id]) => id);
      const removed = [...before.keys()].filter((id) => !this.#seen.has(id));
      return { quiet: !step && changed.length + removed.length === 0, head: "", changed, removed };
    },
    apply: async ({ chunks: [declared] }) => {
      this.beforeApply?.();
      const { key = "", id = key, body = {}, placements = [] } = declared ?? {};
      const commit = { id: "", parent_id: null, timestamp: "", dispatch_id: "" };
      const { kind, scope_id: other = "" } = placements.find(({ why }) => why) ?? {};
      const finding = `${kind} ${pairKey(id, other)}`;
      this.#ask(`apply ${finding}`);
      if (this.rejected.has(finding)) return { commit, chunks: [{ id, created: false }], skipped: "rejected" };
      if (key) this.chunks.push({ id, spec: {}, body, placements: [] });
      const target = this.chunks.find((candidate) => candidate.id === id);
      if (!target || !this.chunks.some((each) => each.id === other)) throw new FieldworkError("NOT_FOUND", finding);
      const kept = target.placements.filter(
        (old) => !placements.some((p) => p.scope_id === old.scope_id && p.kind === old.kind),
      );
      target.placements = [...kept, ...placements.map((placement) => ({ ...placement, chunk_id: id }))];
      this.written.push(finding);
      this.#seen.set(id, JSON.stringify(target));
      return { commit, chunks: [{ id, created: Boolean(key) }] };
    },
  };
}
