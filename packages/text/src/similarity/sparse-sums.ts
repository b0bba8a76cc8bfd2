import { withRoom } from "./rankings.ts";

/**
 * Sums for the few thousand documents that one search reaches. A small hash table stays in the processor's cache,
 * where an array with a place for each of a million documents would make a large field slower for each search.
 */
export class SparseSums {
  count = 0;
  docs = new Int32Array(0);
  sums = new Float64Array(0);
  /** For each hash, one more than a place in `docs`, or 0. */
  #table = new Int32Array(0);
  #bits = 1;

  /** Starts again, for at most this many additions. */
  reset(additions: number): void {
    this.count = 0;
    this.#bits = 34 - Math.clz32(additions);
    this.docs = withRoom(this.docs, additions, Int32Array);
    this.sums = withRoom(this.sums, additions, Float64Array);
    this.#table = withRoom(this.#table, 1 << this.#bits, Int32Array).fill(0, 0, 1 << this.#bits);
  }

  add(doc: number, amount: number): void {
    const table = this.#table;
    const mask = (1 << this.#bits) - 1;
    for (let at = Math.imul(doc, 0x9e3779b1) >>> (32 - this.#bits); ; at = (at + 1) & mask) {
      const place = (table[at] as number) - 1;
      if (place < 0) {
        this.docs[this.count] = doc;
        this.sums[this.count] = amount;
        table[at] = ++this.count;
        return;
      }
      if (this.docs[place] === doc) {
        this.sums[place] = (this.sums[place] as number) + amount;
        return;
      }
    }
  }
}
