import { type Term, type TermVector, unitVector } from "./term-vector.ts";

const MOST_COUNTED = 127;
export const EXACT_COUNTS = 32;

export interface IndexedTerm<Holder> extends Term {
  /** The documents that have it, and its damped count in each. */
  holders: Holder[];
  counts: number[];
  /** How many holders it has, in steps. */
  frequency: number;
  /** What one occurrence weighs. */
  worth: number;
}

/** A text's distinct terms, in the order in which they first occur, and the damped count of each. */
export interface Bag<Holder> {
  terms: IndexedTerm<Holder>[];
  counts: number[];
}

export const weightsOf = <Holder>({ terms, counts }: Bag<Holder>): number[] =>
  terms.map(({ worth }, at) => (counts[at] as number) * worth);

export const lengthOf = <Holder>(bag: Bag<Holder>): number =>
  Math.sqrt(weightsOf(bag).reduce((sum, weight) => sum + weight ** 2, 0));

export const vectorOf = <Holder>(bag: Bag<Holder>): TermVector => unitVector(bag.terms, weightsOf(bag));

/** Large counts move in steps of a fifth, so that one edit leaves nearly every weight as it was. */
function stepped(count: number, round: (steps: number) => number = Math.floor): number {
  return count <= EXACT_COUNTS ? count : 2 ** (round(4 * Math.log2(count)) / 4);
}

/** Which documents have each term, and what the terms weigh by TF-IDF. */
export class TermWeights<Holder extends Bag<Holder>> {
  readonly #terms = new Map<string, IndexedTerm<Holder>>();
  readonly #changed = new Set<IndexedTerm<Holder>>();
  #size = 0;

  constructor(private readonly leastWeight: number) {}

  #termOf(text: string): IndexedTerm<Holder> {
    let term = this.#terms.get(text);
    if (!term) {
      term = { text, weight: 0, holders: [], counts: [], frequency: 0, worth: this.#worthAt(0) };
      this.#terms.set(text, term);
    }
    return term;
  }

  bagOf(texts: string[]): Bag<Holder> {
    const terms = texts.map((text) => this.#termOf(text)).filter((term) => term.weight++ === 0);
    const counts = terms.map(({ weight }) => 1 + Math.log(Math.min(weight, MOST_COUNTED)));
    for (const term of terms) term.weight = 0;
    return { terms, counts };
  }

  rarity(text: string): number {
    return this.#termOf(text).worth - this.leastWeight;
  }

  add(holder: Holder): void {
    for (const [at, term] of holder.terms.entries()) {
      term.holders.push(holder);
      term.counts.push(holder.counts[at] as number);
      this.#changed.add(term);
    }
  }

  remove(gone: ReadonlySet<Holder>): void {
    for (const term of new Set([...gone].flatMap(({ terms }) => terms))) {
      term.counts = term.counts.filter((_, at) => !gone.has(term.holders[at] as Holder));
      term.holders = term.holders.filter((holder) => !gone.has(holder));
      this.#changed.add(term);
    }
  }

  /** Brings the weights up to date, and gives the terms whose weight has moved. */
  reweigh(docs: number): IndexedTerm<Holder>[] {
    // Smoothed as if there were twenty more documents: in a field of two, a word that both use still counts.
    const size = stepped(docs + 20, Math.ceil);
    const moved =
      size === this.#size
        ? [...this.#changed].filter((term) => term.frequency !== stepped(term.holders.length))
        : [...this.#terms.values()];
    this.#size = size;
    this.#changed.clear();
    for (const term of moved) {
      term.frequency = stepped(term.holders.length);
      term.worth = this.#worthAt(term.frequency);
    }
    return moved;
  }

  #worthAt(frequency: number): number {
    return Math.log(this.#size / (frequency + 1)) + this.leastWeight;
  }
}
