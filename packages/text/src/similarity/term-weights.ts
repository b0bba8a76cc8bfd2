import { type Term, type TermVector, unitVector } from "./term-vector.ts";

/** A use of a term is one small integer: the number of a document or of a term, then how often it occurs there. */
const COUNT_BITS = 7;
const MOST_COUNTED = 2 ** COUNT_BITS - 1;
const DAMPED = Float64Array.from({ length: MOST_COUNTED + 1 }, (_, count) => 1 + Math.log(count));

export const EXACT_COUNTS = 32;

export interface IndexedTerm extends Term {
  number: number;
  /** The documents that have it. */
  uses: number[];
  /** How many those are, in steps. */
  frequency: number;
  /** What one occurrence weighs. */
  worth: number;
}

export const numberIn = (use: number): number => use >> COUNT_BITS;
export const dampedCountIn = (use: number): number => DAMPED[use & MOST_COUNTED] as number;

/** Large counts move in steps of a fifth, so that one edit leaves nearly every weight as it was. */
function stepped(count: number, round: (steps: number) => number = Math.floor): number {
  return count <= EXACT_COUNTS ? count : 2 ** (round(4 * Math.log2(count)) / 4);
}

/** Which numbered documents have each term, and what the terms weigh by TF-IDF. */
export class TermWeights {
  readonly #byText = new Map<string, IndexedTerm>();
  readonly #terms: IndexedTerm[] = [];
  readonly #changed = new Set<IndexedTerm>();
  #size = 0;

  constructor(private readonly leastWeight: number) {}

  termOf(text: string): IndexedTerm {
    let term = this.#byText.get(text);
    if (!term) {
      term = { text, weight: 0, number: this.#terms.length, uses: [], frequency: 0, worth: this.#worthAt(0) };
      this.#byText.set(text, term);
      this.#terms.push(term);
    }
    return term;
  }

  termIn(use: number): IndexedTerm {
    return this.#terms[numberIn(use)] as IndexedTerm;
  }

  /** The uses of terms that make up a text, in the order in which they first occur. */
  counted(texts: string[]): number[] {
    const terms: IndexedTerm[] = [];
    for (const text of texts) {
      const term = this.termOf(text);
      if (term.weight++ === 0) terms.push(term);
    }
    return terms.map((term) => {
      const count = Math.min(term.weight, MOST_COUNTED);
      term.weight = 0;
      return (term.number << COUNT_BITS) | count;
    });
  }

  weightOf(use: number): number {
    return dampedCountIn(use) * this.termIn(use).worth;
  }

  lengthOf(uses: number[]): number {
    return Math.sqrt(uses.reduce((sum, use) => sum + this.weightOf(use) ** 2, 0));
  }

  /** The rarest terms of a text whose postings fit a budget, and the frequency of the last. */
  rarestOf(uses: number[], budget: number): { read: number[]; reach: number } {
    const ranked = uses.map((use) => ({ use, frequency: this.termIn(use).frequency }));
    const read: number[] = [];
    let [left, reach] = [budget, 0];
    for (const { use, frequency } of ranked.sort((a, b) => a.frequency - b.frequency)) {
      left -= frequency;
      if (left < 0) break;
      read.push(use);
      reach = frequency;
    }
    return { read, reach };
  }

  vector(uses: number[]): TermVector {
    return unitVector(
      uses.map((use) => this.termIn(use)),
      uses.map((use) => this.weightOf(use)),
    );
  }

  rarity(text: string): number {
    return this.termOf(text).worth - this.leastWeight;
  }

  add(doc: number, uses: number[]): void {
    for (const use of uses) {
      this.termIn(use).uses.push((doc << COUNT_BITS) | (use & MOST_COUNTED));
      this.#changed.add(this.termIn(use));
    }
  }

  remove(docs: ReadonlyMap<number, number[]>): void {
    for (const term of new Set([...docs.values()].flat().map((use) => this.termIn(use)))) {
      term.uses = term.uses.filter((use) => !docs.has(numberIn(use)));
      this.#changed.add(term);
    }
  }

  /** Brings the weights up to date, and gives the terms whose weight has moved. */
  reweigh(docs: number): IndexedTerm[] {
    // Smoothed as if there were twenty more documents: in a field of two, a word that both use still counts.
    const size = stepped(docs + 20, Math.ceil);
    const moved =
      size === this.#size
        ? [...this.#changed].filter((term) => term.frequency !== stepped(term.uses.length))
        : this.#terms;
    this.#size = size;
    this.#changed.clear();
    for (const term of moved) {
      term.frequency = stepped(term.uses.length);
      term.worth = this.#worthAt(term.frequency);
    }
    return moved;
  }

  #worthAt(frequency: number): number {
    return Math.log(this.#size / (frequency + 1)) + this.leastWeight;
  }
}
