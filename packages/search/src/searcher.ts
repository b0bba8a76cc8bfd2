import { setImmediate } from "node:timers/promises";
import { type Field, memo, type View } from "@fieldwork/core";
import { isLatin } from "@fieldwork/text";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { MeaningIndex, MeaningOptions } from "./meaning/meanings.ts";
import type { Working } from "./meaning/vector-file.ts";
import { parseQuery, wordingsOf } from "./query.ts";
import { type Hit, lookUp, rank, shortlistOf } from "./rank.ts";
import { unsearchedNotice } from "./unsearched.ts";

export type { Hit, MeaningOptions };

export interface Found {
  hits: Hit[];
  ranked_by: "words" | "words and meaning";
  /** Why meaning did not count where it was meant to, or that documents were left out. */
  notice?: string;
}

/** Where a search looks: what one reader may see of any state, and the working tree beside it. */
export interface Searched {
  workspace: Workspace;
  working: Working;
  view: View;
}

const NO_MEANINGS: Awaited<ReturnType<MeaningIndex["compare"]>> = {};

/** Searches, one after another, with the model and the vectors kept in memory. */
export class Searcher {
  #index: Promise<MeaningIndex> | undefined;
  readonly #unsearched = new WeakMap<object, Promise<string | undefined>>();

  constructor(private readonly options: MeaningOptions) {}

  async search({ workspace, working, view }: Searched, text: string, limit: number): Promise<Found> {
    const query = parseQuery(text);
    const holders = query.isLookup ? lookUp(view, query, limit) : [];
    if (holders.length > 0 || query.terms.length === 0) return { hits: holders, ranked_by: "words" };
    // What lacks a name or a quoted phrase is no answer to it, however near in meaning.
    const isAbsent = query.isLookup && query.exact.length > 0;
    const [{ meanings, notice }, unsearched, shortlist] = await Promise.all([
      isAbsent || !isLatin(query.text)
        ? NO_MEANINGS
        : this.#meanings().then((index) => index.compare(workspace, working, wordingsOf(query, view.field.records))),
      memo(this.#unsearched, workspace.store, () => unsearchedNotice(workspace)),
      // By then the model is at work in its own thread.
      isAbsent ? [] : setImmediate().then(() => shortlistOf(view, query, limit)),
    ]);
    const hits = isAbsent ? [] : rank(view, query, limit, shortlist, meanings);
    return {
      hits,
      ranked_by:
        hits.some(({ meaning }) => meaning !== undefined) || (meanings && hits.length === 0)
          ? "words and meaning"
          : "words",
      notice: [notice, unsearched].filter(Boolean).join(" ") || undefined,
    };
  }

  /** For a reader who will search before long. */
  async prepare(workspace: Workspace): Promise<void> {
    (await this.#meanings()).prepare(workspace);
  }

  async close(): Promise<void> {
    await (await this.#index)?.close();
  }

  #meanings(): Promise<MeaningIndex> {
    this.#index ??= import("./meaning/meanings.ts").then(({ MeaningIndex }) => new MeaningIndex(this.options));
    return this.#index;
  }
}

export async function withSearcher<T>(options: MeaningOptions, work: (searcher: Searcher) => Promise<T>): Promise<T> {
  const searcher = new Searcher(options);
  try {
    return await work(searcher);
  } finally {
    await searcher.close();
  }
}

/** A passage with its place. The path is from the top of the repository, and the line counts from 1. */
export interface PlacedPassage {
  file: string;
  line: number;
  text: string;
}

export function placed({ repository }: Workspace, field: Field, { id, passage }: Hit): PlacedPassage {
  const [{ path = "", linesAbove = 0 } = {}, found] = [field.file(id), passage()];
  return { file: repository.toGit(path), line: found ? linesAbove + found.line : 1, text: found?.text ?? "" };
}
