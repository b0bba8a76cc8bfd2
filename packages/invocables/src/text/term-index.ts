export type TermVector = Map<string, number>;

export interface Neighbour {
  index: number;
  similarity: number;
}

/** The most postings that one search reads, rarest terms first. It keeps the cost of a field linear in its size. */
const POSTINGS_PER_SEARCH = 3000;

export function cosine(a: TermVector, b: TermVector): number {
  if (a.size > b.size) return cosine(b, a);
  let sum = 0;
  for (const [term, weight] of a) sum += weight * (b.get(term) ?? 0);
  return sum;
}

/** TF-IDF over documents given as terms, with an inverted index to find neighbours. */
export class TermIndex {
  readonly vectors: TermVector[];
  readonly #postings = new Map<string, { index: number; weight: number }[]>();
  readonly #frequency = new Map<string, number>();
  readonly #size: number;

  constructor(documents: string[][]) {
    this.#size = documents.length;
    for (const terms of documents) {
      for (const term of new Set(terms)) this.#frequency.set(term, (this.#frequency.get(term) ?? 0) + 1);
    }
    this.vectors = documents.map((terms) => this.vector(terms));
    this.vectors.forEach((vector, index) => {
      for (const [term, weight] of vector) {
        if (!this.#postings.has(term)) this.#postings.set(term, []);
        this.#postings.get(term)?.push({ index, weight });
      }
    });
  }

  /** Smoothed as if there were twenty more documents: in a field of two, a word that both use still counts. */
  rarity(term: string): number {
    return Math.log((this.#size + 20) / ((this.#frequency.get(term) ?? 0) + 1));
  }

  vector(terms: string[]): TermVector {
    const vector: TermVector = new Map();
    for (const term of terms) vector.set(term, (vector.get(term) ?? 0) + 1);
    let squares = 0;
    for (const [term, count] of vector) {
      const weight = (1 + Math.log(count)) * this.rarity(term);
      vector.set(term, weight);
      squares += weight * weight;
    }
    for (const [term, weight] of vector) vector.set(term, weight / Math.sqrt(squares));
    return vector;
  }

  /** The documents most like `query`, best first, among those that `admits` lets in. */
  nearest(query: TermVector, limit: number, admits: (index: number) => boolean): Neighbour[] {
    const lists = Array.from(query, ([term, weight]) => ({ weight, postings: this.#postings.get(term) ?? [] }));
    const sums = new Map<number, number>();
    let budget = POSTINGS_PER_SEARCH;
    for (const { weight, postings } of lists.sort((a, b) => a.postings.length - b.postings.length)) {
      budget -= postings.length;
      if (budget < 0) break;
      for (const posting of postings) sums.set(posting.index, (sums.get(posting.index) ?? 0) + weight * posting.weight);
    }
    const best: Neighbour[] = [];
    for (const [index, similarity] of sums) {
      if (similarity <= (best[limit - 1]?.similarity ?? 0) || !admits(index)) continue;
      best.splice(best.findLastIndex((other) => other.similarity >= similarity) + 1, 0, { index, similarity });
      best.length = Math.min(best.length, limit);
    }
    return best;
  }
}
