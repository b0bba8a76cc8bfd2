import { dot } from "@fieldwork/core";

interface Near<Doc> {
  doc: Doc;
  similarity: number;
}

/** Each document's nearest by embedding. An update compares only those that are new, or that lost a neighbour. */
export class Meanings<Doc> {
  /** Up to this many documents, comparing every two embeddings takes about a second. Past it, words must do. */
  static readonly MOST = 1500;
  #nearest = new Map<Doc, Near<Doc>[]>();

  /** Documents of one owner are not each other's neighbours. */
  constructor(
    private readonly limit: number,
    private readonly ownerOf: (doc: Doc) => unknown,
  ) {}

  /** Makes those of `docs` that have a vector the whole content. Their order breaks ties. */
  update(docs: readonly Doc[], vectorOf: (doc: Doc) => Float32Array | undefined): this {
    const all = docs
      .map((doc, position) => ({ doc, position, vector: vectorOf(doc), owner: this.ownerOf(doc) }))
      .filter(({ vector }) => vector);
    const positions = new Map(all.map(({ doc, position }) => [doc, position]));
    const added = all.filter(({ doc }) => !this.#nearest.has(doc));
    const order = (a: Near<Doc>, b: Near<Doc>): number =>
      b.similarity - a.similarity || (positions.get(a.doc) ?? 0) - (positions.get(b.doc) ?? 0);
    this.#nearest = new Map(
      all.map(({ doc, vector, owner }) => {
        const known = this.#nearest.get(doc);
        const kept = known?.every((near) => positions.has(near.doc)) ? known : undefined;
        const found = (kept ? added : all)
          .filter((other) => other.owner !== owner)
          .map((other) => ({ doc: other.doc, similarity: dot(vector, other.vector) }));
        return [doc, [...(kept ?? []), ...found].sort(order).slice(0, this.limit)];
      }),
    );
    return this;
  }

  /** Visits each document with each of its neighbours, so a mutual pair is visited both ways round. */
  eachPair(visit: (a: Doc, b: Doc, similarity: number) => void): void {
    for (const [doc, nearest] of this.#nearest) for (const near of nearest) visit(doc, near.doc, near.similarity);
  }
}
