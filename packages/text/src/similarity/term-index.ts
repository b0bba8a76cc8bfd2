import { Rankings, withRoom } from "./rankings.ts";
import { SparseSums } from "./sparse-sums.ts";
import { NO_TERMS, type TermVector } from "./term-vector.ts";
import { dampedCountIn, EXACT_COUNTS, numberIn, TermWeights } from "./term-weights.ts";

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

/** Two neighbours, by their positions in the latest update. `link` names the pair to a function from `remembering`. */
export type LinkVisitor = (earlier: number, later: number, similarity: number, link: number) => void;

interface Entry<Doc> {
  doc: Doc;
  owner: unknown;
  uses: number[];
  /** Its number in the postings and in every array here. A removed document's is given out again. */
  slot: number;
  update: number;
  vector: TermVector | undefined;
}

/** The most postings that one search reads, rarest terms first. It keeps the cost of a field linear in its size. */
const POSTINGS_PER_SEARCH = 3000;
const ROUNDING_ERROR = 1e-9;
/** The slot whose list answers a query. */
const QUERY = 0;
const UNSEARCHED = -1;

/**
 * TF-IDF with an inverted index to find neighbours. An update redoes only what the changed documents can affect, and
 * every answer is the one that a new index of the same documents would give. It keeps to typed arrays: in plain objects, a
 * first run of the triad on 10,000 notes takes over half as long again.
 */
export class TermIndex<Doc> {
  readonly #weights: TermWeights;
  readonly #near: Rankings;
  readonly #entries = new Map<Doc, Entry<Doc>>();
  readonly #slots: (Entry<Doc> | undefined)[] = [undefined];
  readonly #free: number[] = [];
  #ordered: Entry<Doc>[] = [];
  #updates = 0;
  #weighings = 0;
  #positions = new Int32Array(0);
  /** Differs for each document, and whenever its weights do. */
  #versions = new Int32Array(0);
  /** The frequency of the commonest term that a document's search read. */
  #reaches = new Float64Array(0);
  #lengths = new Float64Array(0);
  /** The lengths rounded down to a byte. They fit the processor's cache, and rule out nearly all that a search reaches. */
  #shortLengths = new Uint8Array(0);
  readonly #sums = new SparseSums();

  constructor(private readonly indexing: Indexing<Doc>) {
    this.#weights = new TermWeights(indexing.leastWeight ?? 0);
    this.#near = new Rankings(indexing.neighbours, (one, other) => this.#winsTie(one, other)).reserve(1);
  }

  /** Makes `docs` the whole content. Those that stay must keep their order. */
  update(docs: readonly Doc[]): this {
    const update = ++this.#updates;
    const changed = new Set<number>();
    const previous = this.#ordered;
    this.#reserve(this.#slots.length + docs.length);
    let next = 0;
    this.#ordered = docs.map((doc, position) => {
      // Mostly it is the one after the last that stayed, which saves looking it up.
      let entry = previous[next]?.doc === doc ? previous[next] : this.#entries.get(doc);
      if (entry) next = (this.#positions[entry.slot] as number) + 1;
      entry ??= this.#add(doc, changed);
      entry.update = update;
      this.#positions[entry.slot] = position;
      return entry;
    });
    const gone = previous.filter((entry) => entry.update !== update);
    this.#weights.remove(new Map(gone.map(({ slot, uses }) => [slot, uses])));
    for (const { doc, slot } of gone) {
      this.#entries.delete(doc);
      this.#slots[slot] = undefined;
      this.#free.push(slot);
    }

    const weighedBefore = this.#weighings;
    const touch = (slot: number): void => {
      const entry = this.#slots[slot];
      if (entry && (this.#versions[slot] as number) > weighedBefore) return;
      this.#versions[slot] = ++this.#weighings;
      if (!entry) return;
      entry.vector = undefined;
      const length = this.#weights.lengthOf(entry.uses);
      this.#lengths[slot] = length;
      this.#shortLengths[slot] = Math.min(length, 255);
    };
    for (const { uses } of this.#weights.reweigh(docs.length)) for (const use of uses) touch(numberIn(use));
    for (const slot of [...changed, ...gone.map(({ slot }) => slot)]) touch(slot);
    this.#forgetNeighbours(weighedBefore);
    return this;
  }

  rarity(term: string): number {
    return this.#weights.rarity(term);
  }

  vector(terms: string[]): TermVector {
    return this.#weights.vector(this.#weights.counted(terms));
  }

  /** The same object for as long as its weights are the same. */
  vectorOf(doc: Doc): TermVector {
    const entry = this.#entries.get(doc);
    if (entry) entry.vector ??= this.#weights.vector(entry.uses);
    return entry?.vector ?? NO_TERMS;
  }

  /** The documents most like a text of these terms, best first, other than those of `owner`. */
  nearest(terms: string[], owner: unknown): Neighbour<Doc>[] {
    this.#search(QUERY, this.#weights.counted(terms), owner);
    const { others, scores } = this.#near;
    return Array.from(others.subarray(0, this.#near.end(QUERY)), (slot, place) => ({
      doc: this.#docAt(slot),
      similarity: scores[place] as number,
    }));
  }

  /** Visits each pair of which one is a neighbour of the other, once, if they are `least` alike. */
  eachLink(visit: LinkVisitor, { least = 0 }: { least?: number } = {}): void {
    const [near, positions] = [this.#near, this.#positions];
    for (const { slot, uses, owner } of this.#ordered) {
      if (this.#reaches[slot] === UNSEARCHED) this.#reaches[slot] = this.#search(slot, uses, owner);
      const own = positions[slot] as number;
      for (let link = near.start(slot); link < near.end(slot) && (near.scores[link] as number) >= least; link++) {
        const other = near.others[link] as number;
        const position = positions[other] as number;
        if (own < position) visit(own, position, near.scores[link] as number, link);
        else if (!near.holds(other, slot)) visit(position, own, near.scores[link] as number, link);
      }
    }
  }

  /** The same pairs as documents, the earlier first. */
  eachPair(visit: (a: Doc, b: Doc, similarity: number) => void): void {
    const at = (position: number): Doc => (this.#ordered[position] as Entry<Doc>).doc;
    this.eachLink((a, b, similarity) => visit(at(a), at(b), similarity));
  }

  /** Gives a function that computes a value for a link, and again only when its documents or their weights change. */
  remembering<Value>(): (link: number, compute: () => Value) => Value {
    const values: Value[] = [];
    let versions = new Int32Array(0);
    return (link, compute) => {
      const own = this.#versions[Math.floor(link / this.#near.limit)] as number;
      const other = this.#versions[this.#near.others[link] as number] as number;
      if (versions[2 * link] === own && versions[2 * link + 1] === other) return values[link] as Value;
      const value = compute();
      // An array with gaps would turn into a hash table.
      while (values.length < link) values.push(value);
      values[link] = value;
      versions = withRoom(versions, 2 * link + 2, Int32Array);
      versions[2 * link] = own;
      versions[2 * link + 1] = other;
      return value;
    };
  }

  #add(doc: Doc, added: Set<number>): Entry<Doc> {
    const { termsOf, ownerOf } = this.indexing;
    const [slot, uses] = [this.#free.pop() ?? this.#slots.length, this.#weights.counted(termsOf(doc))];
    const entry = { doc, owner: ownerOf(doc), uses, slot, update: 0, vector: undefined };
    this.#slots[slot] = entry;
    this.#entries.set(doc, entry);
    this.#weights.add(slot, uses);
    added.add(slot);
    return entry;
  }

  #reserve(slots: number): void {
    this.#near.reserve(slots);
    this.#positions = withRoom(this.#positions, slots, Int32Array);
    this.#versions = withRoom(this.#versions, slots, Int32Array);
    this.#reaches = withRoom(this.#reaches, slots, Float64Array);
    this.#lengths = withRoom(this.#lengths, slots, Float64Array);
    this.#shortLengths = withRoom(this.#shortLengths, slots, Uint8Array);
  }

  #docAt(slot: number): Doc {
    return (this.#slots[slot] as Entry<Doc>).doc;
  }

  #winsTie(one: number, other: number): boolean {
    const { textOf } = this.indexing;
    const [x = "", y = ""] = [textOf?.(this.#docAt(one)), textOf?.(this.#docAt(other))];
    return x === y ? (this.#positions[one] as number) < (this.#positions[other] as number) : x < y;
  }

  /** Sums each document's likeness to `query` in some of its terms. Divided by the document's length, that is a cosine. */
  #scan(query: number[], read: number[], isWithinReach: boolean): SparseSums {
    const [tally, reaches, length] = [this.#sums, this.#reaches, this.#weights.lengthOf(query)];
    tally.reset(read.reduce((sum, own) => sum + this.#weights.termIn(own).uses.length, 0));
    for (const own of read) {
      const { uses, worth, frequency } = this.#weights.termIn(own);
      const factor = (this.#weights.weightOf(own) * worth) / length;
      for (let at = 0; at < uses.length; at++) {
        const slot = numberIn(uses[at] as number);
        if (isWithinReach && (reaches[slot] as number) < frequency) continue;
        tally.add(slot, factor * dampedCountIn(uses[at] as number));
      }
    }
    return tally;
  }

  /** Fills a list of neighbours, and gives the reach of the search. */
  #search(list: number, query: number[], owner: unknown): number {
    const { read, reach } = this.#weights.rarestOf(query, POSTINGS_PER_SEARCH);
    let weakest = 0;
    this.#near.clear(list);
    const { count, docs, sums } = this.#scan(query, read, false);
    const shortLengths = this.#shortLengths;
    for (let at = 0; at < count; at++) {
      const slot = docs[at] as number;
      if ((sums[at] as number) + ROUNDING_ERROR < weakest * (shortLengths[slot] as number)) continue;
      const similarity = (sums[at] as number) / (this.#lengths[slot] as number);
      if (similarity < weakest || this.#slots[slot]?.owner === owner) continue;
      this.#near.offer(list, slot, similarity);
      weakest = Math.max(0, this.#near.weakest(list));
    }
    return reach;
  }

  /** A list of neighbours is stale if it holds a changed document, or if one could now enter it. */
  #forgetNeighbours(weighedBefore: number): void {
    const near = this.#near;
    const isChanged = (slot: number): boolean => (this.#versions[slot] as number) > weighedBefore;
    const changed = this.#ordered.filter(({ slot }) => isChanged(slot));
    const isCheaperAnew = changed.length > Math.max(EXACT_COUNTS, this.#ordered.length / 4);
    for (const { slot } of this.#ordered) {
      let isStale = isCheaperAnew || isChanged(slot);
      for (let link = near.start(slot); !isStale && link < near.end(slot); link++)
        isStale = isChanged(near.others[link] as number);
      if (isStale) this.#reaches[slot] = UNSEARCHED;
    }
    for (const { uses } of isCheaperAnew ? [] : changed) {
      const searched = uses.filter((use) => this.#weights.termIn(use).frequency <= POSTINGS_PER_SEARCH);
      const { count, docs, sums } = this.#scan(uses, searched, true);
      for (let at = 0; at < count; at++) {
        const slot = docs[at] as number;
        const similarity = (sums[at] as number) / (this.#lengths[slot] as number);
        if (similarity + ROUNDING_ERROR >= near.weakest(slot)) this.#reaches[slot] = UNSEARCHED;
      }
    }
  }
}
