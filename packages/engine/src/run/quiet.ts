/** Tells the dispatches of a run when the field has moved, or when none of them has anything left to do. */
export class Quiet {
  readonly #live: Set<string>;
  #waiting: { dispatch: string; wake(quiet: boolean): void }[] = [];

  constructor(dispatches: readonly string[]) {
    this.#live = new Set(dispatches);
  }

  /** Resolves to false at the next write, or to true once every live dispatch is waiting. */
  wait(dispatch: string): Promise<boolean> {
    return new Promise((wake) => {
      this.#waiting.push({ dispatch, wake });
      this.#wakeIfQuiet();
    });
  }

  wrote(): void {
    for (const { wake } of this.#waiting.splice(0)) wake(false);
  }

  ended(dispatch: string): void {
    this.#live.delete(dispatch);
    for (const waiter of this.#waiting) if (waiter.dispatch === dispatch) waiter.wake(true);
    this.#waiting = this.#waiting.filter((waiter) => waiter.dispatch !== dispatch);
    this.#wakeIfQuiet();
  }

  #wakeIfQuiet(): void {
    if (new Set(this.#waiting.map(({ dispatch }) => dispatch)).size < this.#live.size) return;
    for (const { wake } of this.#waiting.splice(0)) wake(true);
  }
}
