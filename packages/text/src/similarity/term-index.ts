import { offer, type Ranked } from "./ranking.ts";
import { NO_TERMS, type TermVector } from "./term-vector.ts";
import {
  type Bag,
  EXACT_COUNTS,
  type IndexedTerm,
  lengthOf,
  TermWeights,
  vectorOf,
  weightsOf,
} from "./term-weights.ts";

export interface Neighbour<Doc> {
  doc: Doc;
  similarity: number;
}

export interface Indexing<Doc> {
  termsOf(doc: Doc): string[];
  /** How many neighbours a document has. */
  neighbours: number;
  /** What a term weighs even if every document has it. */
  leastWeight?: number;
  /** Documents of one owner are not each other's neighbours. */
  ownerOf(doc: Doc): unknown;
  /** Breaks ties before the documents' order does, so that a move or a rename changes no choice. */
  textOf?(doc: Doc): string;
}

/** A pair of neighbours. It stays the same object until their documents or weights change, so values can be kept on it. */
export type Link = Record<symbol, unknown>;

/** Two neighbours, by their positions in the latest update. */
export type LinkVisitor = (earlier: number, later: number, similarity: number, link: Link) => void;

/** Gives a function that computes a value once for each link. */
export function linkCache<Value>(): (link: Link, compute: () => Value) => Value {
  const key = Symbol();
  return (link, compute) => {
    link[key] ??= compute();
    return link[key] as Value;
  };
}

interface Entry<Doc> extends Bag<Entry<Doc>> {
  doc: Doc;
  owner: unknown;
  position: number;
  /** The last update that had it, and the last that changed its weights or removed it. */
  seen: number;
  changed: number;
  length: number;
  /** Scratch space of the search in progress, and otherwise 0. */
  sum: number;
  vector: TermVector | undefined;
  search: Search<Doc> | undefined;
}

interface Search<Doc> {
  near: (Ranked<Entry<Doc>> & Link)[];
  /** The frequency of the commonest term that it read. */
  reach: number;
}

/** The most postings that one search reads, rarest terms first. It keeps the cost of a field linear in its size. */
const POSTINGS_PER_SEARCH = 3000;
const ROUNDING_ERROR = 1e-9;

/**
 * TF-IDF with an inverted index to find neighbours. An update redoes only what the changed documents can affect, and
 * every answer is the one that a new index of the same documents would give.
 */
export class TermIndex<Doc> {
  readonly #weights: TermWeights<Entry<Doc>>;
  readonly #entries = new Map<Doc, Entry<Doc>>();
  #ordered: Entry<Doc>[] = [];
  #updates = 0;

  constructor(private readonly indexing: Indexing<Doc>) {
    this.#weights = new TermWeights(indexing.leastWeight ?? 0);
  }

  /** Makes `docs` the whole content. Those that stay must keep their order. */
  update(docs: readonly Doc[]): this {
    const [update, previous] = [++this.#updates, this.#ordered];
    this.#ordered = docs.map((doc, position) => {
      const entry = this.#entries.get(doc) ?? this.#add(doc);
      entry.seen = update;
      entry.position = position;
      return entry;
    });
    const gone = new Set(previous.filter(({ seen }) => seen !== update));
    this.#weights.remove(gone);
    for (const { doc } of gone) this.#entries.delete(doc);
    for (const entry of gone) entry.changed = update;
    for (const { holders } of this.#weights.reweigh(docs.length)) for (const entry of holders) entry.changed = update;
    const changed = this.#ordered.filter((entry) => entry.changed === update);
    for (const entry of changed)
      Object.assign(entry, { length: lengthOf(entry), vector: undefined, search: undefined });
    this.#forgetSearches(changed);
    return this;
  }

  rarity(term: string): number {
    return this.#weights.rarity(term);
  }

  vector(terms: string[]): TermVector {
    return vectorOf(this.#weights.bagOf(terms));
  }

  /** The same object for as long as its weights are the same. */
  vectorOf(doc: Doc): TermVector {
    const entry = this.#entries.get(doc);
    if (entry) entry.vector ??= vectorOf(entry);
    return entry?.vector ?? NO_TERMS;
  }

  /** The documents most like a text of these terms, best first, other than those of `owner`. */
  nearest(terms: string[], owner: unknown): Neighbour<Doc>[] {
    const { near } = this.#search(this.#weights.bagOf(terms), owner);
    return near.map(({ item, score }) => ({ doc: item.doc, similarity: score }));
  }

  /** Visits each pair of which one is a neighbour of the other, once, if they are `least` alike and both are `among`. */
  eachLink(visit: LinkVisitor, { least = 0, among }: { least?: number; among?: boolean[] } = {}): void {
    for (const entry of this.#ordered) {
      entry.search ??= this.#search(entry, entry.owner);
      const own = entry.position;
      if (among && !among[own]) continue;
      for (const link of entry.search.near) {
        if (link.score < least) break;
        const { position, search } = link.item;
        if (among && !among[position]) continue;
        if (own < position) visit(own, position, link.score, link);
        else if (!search?.near.some(({ item }) => item === entry)) visit(position, own, link.score, link);
      }
    }
  }

  /** The same pairs as documents, the earlier first. */
  eachPair(visit: (a: Doc, b: Doc, similarity: number) => void): void {
    const at = (position: number): Doc => (this.#ordered[position] as Entry<Doc>).doc;
    this.eachLink((a, b, similarity) => visit(at(a), at(b), similarity));
  }

  #add(doc: Doc): Entry<Doc> {
    const { terms, counts } = this.#weights.bagOf(this.indexing.termsOf(doc));
    const [owner, changed] = [this.indexing.ownerOf(doc), this.#updates];
    const entry = {
      sum: 0,
      length: 0,
      owner,
      doc,
      terms,
      counts,
      position: 0,
      seen: 0,
      changed,
      vector: undefined,
      search: undefined,
    };
    this.#entries.set(doc, entry);
    this.#weights.add(entry);
    return entry;
  }

  readonly #winsTie = (one: Entry<Doc>, other: Entry<Doc>): boolean => {
    const [x = "", y = ""] = [this.indexing.textOf?.(one.doc), this.indexing.textOf?.(other.doc)];
    return x === y ? one.position < other.position : x < y;
  };

  /** Visits each document that has one of the query's terms at the positions `read`, with its cosine in those terms. */
  #scan(
    query: Bag<Entry<Doc>>,
    read: number[],
    visit: (entry: Entry<Doc>, similarity: number) => void,
    isWithinReach = false,
  ): void {
    const [weights, length, reached] = [weightsOf(query), lengthOf(query), [] as Entry<Doc>[]];
    for (const own of read) {
      const { holders, counts, worth, frequency } = query.terms[own] as IndexedTerm<Entry<Doc>>;
      const factor = ((weights[own] as number) * worth) / length;
      for (let at = 0; at < holders.length; at++) {
        const entry = holders[at] as Entry<Doc>;
        if (isWithinReach && (entry.search?.reach ?? 0) < frequency) continue;
        if (entry.sum === 0) reached.push(entry);
        entry.sum += factor * (counts[at] as number);
      }
    }
    for (const entry of reached) {
      visit(entry, entry.sum / entry.length);
      entry.sum = 0;
    }
  }

  #search(query: Bag<Entry<Doc>>, owner: unknown): Search<Doc> {
    const frequencyAt = (at: number): number => query.terms[at]?.frequency ?? 0;
    let left = POSTINGS_PER_SEARCH;
    const fits = (at: number): boolean => {
      left -= frequencyAt(at);
      return left >= 0;
    };
    const read = [...query.terms.keys()].sort((a, b) => frequencyAt(a) - frequencyAt(b)).filter(fits);
    const { neighbours } = this.indexing;
    const near: Search<Doc>["near"] = [];
    let weakest = 0;
    this.#scan(query, read, (item, score) => {
      if (score < weakest || item.owner === owner) return;
      offer(near, neighbours, { item, score }, this.#winsTie);
      weakest = near[neighbours - 1]?.score ?? 0;
    });
    return { near, reach: frequencyAt(read.at(-1) ?? query.terms.length) };
  }

  /** A search is stale if it found a changed document, or if one could now enter its list. */
  #forgetSearches(changed: Entry<Doc>[]): void {
    const isCheaperAnew = changed.length > Math.max(EXACT_COUNTS, this.#ordered.length / 4);
    for (const entry of this.#ordered)
      if (isCheaperAnew || entry.search?.near.some(({ item }) => item.changed === this.#updates))
        entry.search = undefined;
    const forgetIfBeaten = (entry: Entry<Doc>, similarity: number): void => {
      const weakest = entry.search?.near[this.indexing.neighbours - 1]?.score ?? -Infinity;
      if (similarity + ROUNDING_ERROR >= weakest) entry.search = undefined;
    };
    for (const query of isCheaperAnew ? [] : changed) {
      const read = query.terms.flatMap(({ frequency }, at) => (frequency <= POSTINGS_PER_SEARCH ? at : []));
      this.#scan(query, read, forgetIfBeaten, true);
    }
  }
}
