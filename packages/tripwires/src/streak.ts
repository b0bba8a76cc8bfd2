import type { EvidencePart } from "./evidence.ts";

/** The longest cycle of requests that is recognised. */
const REMEMBERED = 4096;

/** Follows a process's requests, each a number that stands for the request with its reply, in constant time and memory. */
export class Streak {
  #recent = new Set<number>();
  #older = new Set<number>();
  readonly #repeated = new Set<number>();
  #steps = 0;
  #writes = 0;
  #began = 0;
  #latest = 0;

  get steps(): number {
    return this.#steps;
  }

  add(turn: number, writes: boolean, nowMs: number): void {
    const isStale = this.#recent.has(turn) || this.#older.has(turn);
    if (this.#recent.size >= REMEMBERED) [this.#older, this.#recent] = [this.#recent, new Set()];
    this.#recent.add(turn);
    if (!isStale) {
      if (this.#steps > 0) this.#end();
      return;
    }
    if (this.#steps++ === 0) this.#began = nowMs;
    this.#latest = nowMs;
    this.#repeated.add(turn);
    if (writes) this.#writes++;
  }

  /** Called when the process declares that it is waiting. That excuses repeated reads, but not repeated writes. */
  excuse(): void {
    if (this.#writes === 0) this.#end();
  }

  summary(): Omit<EvidencePart<"streak">, "dispatch" | "siblingAtWork"> {
    const seconds = Math.round((this.#latest - this.#began) / 100) / 10;
    return { steps: this.#steps, distinct: this.#repeated.size, writes: this.#writes, seconds };
  }

  #end(): void {
    [this.#steps, this.#writes] = [0, 0];
    this.#repeated.clear();
  }
}
