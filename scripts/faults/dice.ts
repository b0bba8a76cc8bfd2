import { createHash } from "node:crypto";

/** Choices that follow from a name alone, so that one case can be played again without the others. */
export class Dice {
  readonly #name: string;
  #throws = 0;

  constructor(name: string) {
    this.#name = name;
  }

  bytes(length: number): Buffer {
    return createHash("shake256", { outputLength: length })
      .update(`${this.#name} ${this.#throws++}`)
      .digest();
  }

  /** From 0, and less than `bound`. */
  below(bound: number): number {
    return this.bytes(4).readUInt32BE() % bound;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    const choice = choices[this.below(choices.length)];
    if (choice === undefined) throw new Error("There is nothing to choose from.");
    return choice;
  }
}
