import type { Body, Chunk, Judgement, Placement } from "@fieldwork/client";
import type { Models } from "../field/models.ts";
import type { FieldClient } from "../field/reading.ts";
import { type Note, notesOf, pairKey } from "../notes/note.ts";

export const FIELD = "field";
export const NO_MODELS: Models = { embed: async () => undefined, judge: async () => undefined };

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

export function judging(verdict: (a: string, b: string) => keyof Judgement): Models {
  return {
    ...NO_MODELS,
    judge: async (pairs) =>
      pairs.map(({ a, b }) => ({ contradiction: 0, entailment: 0, neutral: 0, [verdict(a, b)]: 1 })),
  };
}

/** Stands in for the engine, with no model and no siblings. It counts every apply that it does not skip as rejected. */
export class MemoryField {
  readonly chunks: Chunk[];
  readonly rejected = new Set<string>();
  readonly written: string[] = [];
  /** A sibling's work, done when an archetype first waits. */
  meanwhile: (() => Promise<unknown>) | undefined;
  #head = 0;

  constructor(chunks: Chunk[]) {
    this.chunks = structuredClone(chunks);
  }

  placed(kind: string): Placement[] {
    return this.chunks.flatMap(({ placements }) => placements).filter((placement) => placement.kind === kind);
  }

  readonly client: FieldClient = {
    field: async () => FIELD,
    progress: async () => undefined,
    embed: async () => ({ model: "lexical", vectors: [] }),
    judge: async () => ({ model: "lexical", judgements: [] }),
    scope: async () => ({
      scope: [],
      head: String(this.#head),
      connected: [],
      chunks: { total: 0, in_scope: 0, instance: 0, relates: 0, items: structuredClone(this.chunks) },
    }),
    wait: async (since) => {
      const work = this.meanwhile;
      this.meanwhile = undefined;
      if (work) await work().then(() => this.#head++);
      return { quiet: since === String(this.#head), head: String(this.#head) };
    },
    apply: async ({ chunks: [declared] }) => {
      const { key = "", id = key, body = {}, placements = [] } = declared ?? {};
      const commit = { id: "", parent_id: null, timestamp: "", dispatch_id: "" };
      const finding = `${placements.at(-1)?.kind} ${pairKey(id, placements.at(-1)?.scope_id ?? "")}`;
      if (this.rejected.has(finding)) return { commit, chunks: [{ id, created: false }], skipped: "rejected" };
      if (key) this.chunks.push({ id, spec: {}, body, placements: [] });
      const target = this.chunks.find((candidate) => candidate.id === id);
      if (!target) throw new Error(`No chunk ${id}`);
      const kept = target.placements.filter(
        (old) => !placements.some((p) => p.scope_id === old.scope_id && p.kind === old.kind),
      );
      target.placements = [...kept, ...placements.map((placement) => ({ ...placement, chunk_id: id }))];
      this.written.push(finding);
      this.#head++;
      return { commit, chunks: [{ id, created: Boolean(key) }] };
    },
  };
}
