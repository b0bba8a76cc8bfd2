/** The same numbers with room for `length`. It grows by half at least, so growing one by one stays linear. */
export function withRoom<Numbers extends Uint8Array | Int32Array | Float64Array>(
  numbers: Numbers,
  length: number,
  Kind: new (length: number) => Numbers,
): Numbers {
  if (numbers.length >= length) return numbers;
  const larger = new Kind(Math.max(length, Math.ceil(1.5 * numbers.length)));
  larger.set(numbers);
  return larger;
}

/**
 * For each of many numbered things, the few others that score best with it. The lists lie end to end in flat arrays,
 * since a field has millions of entries. An entry's index in those is its `place`.
 */
export class Rankings {
  others = new Int32Array(0);
  scores = new Float64Array(0);
  #counts = new Int32Array(0);

  constructor(
    readonly limit: number,
    private readonly winsTie: (one: number, other: number) => boolean,
  ) {}

  reserve(lists: number): this {
    this.others = withRoom(this.others, lists * this.limit, Int32Array);
    this.scores = withRoom(this.scores, lists * this.limit, Float64Array);
    this.#counts = withRoom(this.#counts, lists, Int32Array);
    return this;
  }

  start(list: number): number {
    return list * this.limit;
  }

  end(list: number): number {
    return list * this.limit + (this.#counts[list] as number);
  }

  clear(list: number): void {
    this.#counts[list] = 0;
  }

  /** The score below which nothing can enter the list. */
  weakest(list: number): number {
    return this.#counts[list] === this.limit ? (this.scores[this.end(list) - 1] as number) : -Infinity;
  }

  holds(list: number, other: number): boolean {
    const end = this.end(list);
    for (let place = this.start(list); place < end; place++) if (this.others[place] === other) return true;
    return false;
  }

  offer(list: number, other: number, score: number): void {
    const { others, scores } = this;
    const start = this.start(list);
    const full = start + this.limit;
    let place = this.end(list);
    if (place < full) this.#counts[list] = place + 1 - start;
    for (; place > start; place--) {
      const above = scores[place - 1] as number;
      if (above > score || (above === score && this.winsTie(others[place - 1] as number, other))) break;
      if (place === full) continue;
      others[place] = others[place - 1] as number;
      scores[place] = above;
    }
    if (place === full) return;
    others[place] = other;
    scores[place] = score;
  }
}
