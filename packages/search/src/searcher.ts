import type { Field, View } from "@fieldwork/core";
import { isLatin } from "@fieldwork/text";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { MeaningIndex, MeaningOptions } from "./meaning/meanings.ts";
import type { Working } from "./meaning/vector-file.ts";
import { parseQuery, wordingsOf } from "./query.ts";
import { type Hit, lookUp, rank } from "./rank.ts";

export type { Hit, MeaningOptions };

export interface Found {
  hits: Hit[];
  ranked_by: "words" | "words and meaning";
  /** Why meaning did not count, where it was meant to. */
  notice?: string;
}

/** Where a search looks: what one reader may see of any state, and the working tree beside it. */
export interface Searched {
  workspace: Workspace;
  working: Working;
  view: View;
}

/** Searches, one after another, with the model and the vectors kept in memory. */
export class Searcher {
  #index: Promise<MeaningIndex> | undefined;

  constructor(private readonly options: MeaningOptions) {}

  async search({ workspace, working, view }: Searched, text: string, limit: number): Promise<Found> {
    const query = parseQuery(text);
    const holders = query.isLookup ? lookUp(view, query, limit) : [];
    // What lacks a name or a quoted phrase is no answer to it, however near in meaning.
    const isSettled = holders.length > 0 || (query.isLookup && query.exact.length > 0);
    if (isSettled || query.terms.length === 0) return { hits: holders, ranked_by: "words" };
    const { meanings, notice } = isLatin(text)
      ? await (await this.#meanings()).compare(workspace, working, wordingsOf(query, view.field.records))
      : {};
    return { hits: rank(view, query, limit, meanings), ranked_by: meanings ? "words and meaning" : "words", notice };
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
