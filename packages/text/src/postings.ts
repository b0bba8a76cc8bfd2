/** The documents that hold one term, in the order of their adding, and how often each does. */
export interface Holders {
  readonly documents: number[];
  readonly counts: number[];
}

const NONE: Holders = { documents: [], counts: [] };

/** An inverted index that only grows. Documents are numbered from 0. */
export class Postings {
  /** For each document, how many terms it has, with repeats. */
  readonly lengths: number[] = [];
  readonly #holders = new Map<string, Holders>();

  add(terms: readonly string[]): void {
    const document = this.lengths.push(terms.length) - 1;
    for (const term of terms) {
      const holders = this.#holders.get(term);
      if (!holders) this.#holders.set(term, { documents: [document], counts: [1] });
      else if (holders.documents.at(-1) === document) holders.counts.push((holders.counts.pop() ?? 0) + 1);
      else holders.documents.push(document) && holders.counts.push(1);
    }
  }

  get terms(): Iterable<string> {
    return this.#holders.keys();
  }

  holdersOf(term: string): Holders {
    return this.#holders.get(term) ?? NONE;
  }
}

const [SATURATION, LENGTH_WEIGHT] = [1.2, 0.75];

/** What a term counts for in BM25: 1 if a text of the average length has it once, and less than 2.2 however often. */
export const saturated = (count: number, relativeLength: number): number =>
  (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relativeLength));

export const bm25 = (weights: readonly number[], counts: readonly number[], relativeLength: number): number =>
  counts.reduce((sum, count, at) => sum + (weights[at] ?? 0) * saturated(count, relativeLength), 0);
