import { memo } from "@fieldwork/core";
import { bm25, type Holders, lowerWords, Postings, saturated, stemOf, stemsOf } from "@fieldwork/text";

const PIECE = 4;
/** A few patterns say little about which words are rare, so the library counts as if it had this many more. */
const UNSEEN_PATTERNS = 30;
/** Any request may have these words, however rare they are in one library. */
const EVERYDAY = new Set(
  stemsOf(`add change check create find get give go good help information know let like look make need new one please
    provide put see set show take tell thing think try up use want way work write`),
);
const EVERYDAY_WEIGHT = 0.5;
/** A skill's opening says what it is about. Further on, a long one has nearly every word. */
const STEPS_CHARS = 4000;

/** From 1, for a term of one document or none, down to 0. */
function rarityIn(postings: Postings, term: string): number {
  const size = postings.lengths.length + UNSEEN_PATTERNS;
  const holders = Math.max(postings.holdersOf(term).documents.length, 1);
  return Math.log((size + 1) / (holders + 0.5)) / Math.log((size + 1) / 1.5);
}

/** Adds to each holder's sum what `worth` makes of its count. */
function addTo(
  sums: Float32Array,
  { documents, counts }: Holders,
  worth: (count: number, document: number) => number,
): void {
  for (let at = 0; at < documents.length; at++) {
    const document = documents[at] ?? 0;
    sums[document] = (sums[document] ?? 0) + worth(counts[at] ?? 0, document);
  }
}

function countsOf(terms: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

const damped = (count: number): number => (count === 1 ? 1 : 1 + Math.log(count));

/** How a text's wording overlaps with each of a set of documents: in whole words, and in pieces of words. */
export class Keywords {
  readonly #analysed = new Map<string, { stems: string[]; pieces: string[] }>();
  readonly #stepCounts = new Map<string, Map<string, number>>();
  readonly #stems = new Postings();
  readonly #pieces = new Postings();
  readonly #relativeLengths: number[];
  readonly #squares: Float32Array;

  constructor(documents: readonly string[]) {
    for (const { stems, pieces } of documents.map((document) => this.#analyse(document))) {
      this.#stems.add(stems);
      this.#pieces.add(pieces);
    }
    const mean = this.#stems.lengths.reduce((sum, length) => sum + length, 0) / documents.length;
    this.#relativeLengths = this.#stems.lengths.map((length) => length / (mean || 1));
    this.#squares = new Float32Array(documents.length);
    for (const piece of this.#pieces.terms) {
      const rarity = rarityIn(this.#pieces, piece);
      addTo(this.#squares, this.#pieces.holdersOf(piece), (count) => (damped(count) * rarity) ** 2);
    }
  }

  /**
   * `words` is BM25 over the root of the text's own weight, so that one threshold suits short and long texts. `pieces`
   * is the cosine of four-letter pieces, which sees through typing slips and compounds such as `rollback`.
   */
  overlap(text: string): { words: Float32Array; pieces: Float32Array } {
    const { stems, pieces } = this.#analyse(text);
    const [byWord, byPiece] = [new Float32Array(this.#squares.length), new Float32Array(this.#squares.length)];
    const distinct = [...new Set(stems)];
    const weight = Math.sqrt(distinct.reduce((sum, stem) => sum + rarityIn(this.#stems, stem), 0));
    for (const stem of distinct) {
      const share = this.#worth(stem) / weight;
      addTo(
        byWord,
        this.#stems.holdersOf(stem),
        (count, document) => share * saturated(count, this.#relativeLengths[document] ?? 1),
      );
    }
    let square = 0;
    for (const [piece, own] of countsOf(pieces)) {
      const rarity = rarityIn(this.#pieces, piece);
      square += (damped(own) * rarity) ** 2;
      const share = damped(own) * rarity * rarity;
      addTo(byPiece, this.#pieces.holdersOf(piece), (count) => share * damped(count));
    }
    return {
      words: byWord,
      pieces: byPiece.map((sum, at) => sum && sum / Math.sqrt(square * (this.#squares[at] ?? 1))),
    };
  }

  /** BM25 of a text in a pattern's steps, over the text's own weight: 1 if they have each of its words once. */
  inSteps(text: string, steps: string): number {
    const counts = memo(this.#stepCounts, steps, () => countsOf(this.#analyse(steps.slice(0, STEPS_CHARS)).stems));
    const stems = [...new Set(this.#analyse(text).stems)];
    const weights = stems.map((stem) => this.#worth(stem));
    const found = stems.map((stem) => counts.get(stem) ?? 0);
    // Steps have so many words that sharing one is chance.
    if (found.filter(Boolean).length < 2) return 0;
    return bm25(weights, found, 1) / weights.reduce((sum, weight) => sum + weight);
  }

  /** The cosine of two texts' sets of words. */
  likeness(a: string, b: string): number {
    const [first, second] = [new Set(this.#analyse(a).stems), new Set(this.#analyse(b).stems)];
    return [...first].filter((stem) => second.has(stem)).length / Math.sqrt(first.size * second.size || 1);
  }

  /** The words of a text that a document has too, the rarest first. */
  shared(text: string, document: string): string[] {
    const theirs = new Set(this.#analyse(document).stems);
    const byStem = new Map(
      lowerWords(text).flatMap((word) => this.#word(word).stems.map((stem) => [stem, word] as const)),
    );
    return [...byStem]
      .filter(([stem]) => theirs.has(stem))
      .sort(([a], [b]) => rarityIn(this.#stems, b) - rarityIn(this.#stems, a))
      .map(([, word]) => word);
  }

  /**
   * How far a text's likeness to a document rests on one word: 1 when that is one of its two telling words, less in a
   * longer text, and 0 when they share more, the text says nothing else, or the word is all of one of the `titles`.
   */
  restsOnOneWord(text: string, document: string, titles: readonly string[]): number {
    const [word, ...more] = this.shared(text, document);
    if (word === undefined || more.length > 0 || titles.some((title) => this.likeness(word, title) === 1)) return 0;
    const telling = new Set(this.#analyse(text).stems.filter((stem) => !EVERYDAY.has(stem)));
    return telling.size > 1 ? 2 / telling.size : 0;
  }

  #worth(stem: string): number {
    return (EVERYDAY.has(stem) ? EVERYDAY_WEIGHT : 1) * rarityIn(this.#stems, stem);
  }

  #analyse(text: string): { stems: string[]; pieces: string[] } {
    const [stems, pieces]: [string[], string[]] = [[], []];
    for (const word of lowerWords(text)) {
      const analysed = this.#word(word);
      stems.push(...analysed.stems);
      pieces.push(...analysed.pieces);
    }
    return { stems, pieces };
  }

  #word(word: string): { stems: string[]; pieces: string[] } {
    return memo(this.#analysed, word, () => {
      const plain = word.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
      const stems = [stemOf(plain) ?? []].flat();
      const length = stems.some((stem) => !EVERYDAY.has(stem)) ? Math.max(plain.length + 3 - PIECE, 1) : 0;
      return { stems, pieces: Array.from({ length }, (_, at) => ` ${plain} `.slice(at, at + PIECE)) };
    });
  }
}
