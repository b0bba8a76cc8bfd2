/** Lets only so many dispatches run at once. The others wait, in the order in which they came. */
export class Semaphore {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(count: number) {
    this.#free = count;
  }

  /** Undefined if a slot was free. Otherwise it resolves to whether one was had before `signal`. */
  take(signal: AbortSignal): Promise<boolean> | undefined {
    if (this.#free > 0) return void this.#free--;
    return new Promise((resolve) => {
      const enter = (): void => resolve(true);
      const leave = (): unknown => this.#waiting.delete(enter) && resolve(false);
      this.#waiting.add(enter);
      signal.addEventListener("abort", leave, { once: true });
      if (signal.aborted) leave();
    });
  }

  release(): void {
    const [next] = this.#waiting;
    if (!next) return void this.#free++;
    this.#waiting.delete(next);
    next();
  }
}
