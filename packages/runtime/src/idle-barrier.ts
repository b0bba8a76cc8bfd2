interface Follower {
  leader: string;
  dispatch: string;
  wake(): void;
}

/** Wakes waiting dispatches at each write, and when all of them are idle. */
export class IdleBarrier {
  /** Set under `watch`, and called when the field is quiet and only services are waiting. */
  onQuiet: (() => void) | undefined;
  onWrite: (() => void) | undefined;
  readonly #live = new Set<string>();
  #waiting: { dispatch: string; isService: boolean; wake(quiet: boolean): void }[] = [];
  /** For each dispatch, how many of its requests are waiting for its children. */
  readonly #blocked = new Map<string, number>();
  #following: Follower[] = [];
  #jobs = 0;

  joined(dispatch: string): void {
    this.#live.add(dispatch);
  }

  /**
   * Resolves to false at the next write, or to true once every live dispatch is waiting or this one has ended.
   * A service sleeps through a quiet field.
   */
  wait(dispatch: string, isService: boolean): Promise<boolean> {
    if (!this.#live.has(dispatch)) return Promise.resolve(true);
    return new Promise((wake) => {
      this.#waiting.push({ dispatch, isService, wake });
      this.#check();
    });
  }

  /** Resolves when `leader` waits for anything, so that two cannot wait for each other. The field is not quiet before. */
  rests(leader: string, dispatch: string): Promise<void> {
    return new Promise((wake) => {
      this.#following.push({ leader, dispatch, wake });
      this.#checkSoon();
    });
  }

  /** A parent that waits for its children does not keep them from seeing a quiet field. */
  async blockedOn<T>(dispatch: string, children: Promise<T>): Promise<T> {
    const count = (by: number): unknown => this.#blocked.set(dispatch, (this.#blocked.get(dispatch) ?? 0) + by);
    count(1);
    this.#checkSoon();
    try {
      return await children;
    } finally {
      count(-1);
    }
  }

  /** The field is not quiet while the engine is at work for somebody. */
  async during<T>(work: Promise<T>): Promise<T> {
    const worker = `engine ${++this.#jobs}`;
    this.joined(worker);
    try {
      return await work;
    } finally {
      this.ended(worker);
    }
  }

  wrote(): void {
    for (const { wake } of this.#waiting.splice(0)) wake(false);
    this.onWrite?.();
    // A write may wake no service, so idleness is checked again.
    if (this.onQuiet) this.#checkSoon();
  }

  ended(dispatch: string): void {
    this.#live.delete(dispatch);
    this.#release(({ leader }) => leader === dispatch);
    for (const waiter of this.#waiting) if (waiter.dispatch === dispatch) waiter.wake(true);
    this.#waiting = this.#waiting.filter((waiter) => waiter.dispatch !== dispatch);
    this.#checkSoon();
  }

  /** A parent whose last child has just ended needs a moment to stop counting as blocked. */
  #checkSoon(): void {
    setImmediate(() => this.#check());
  }

  #release(isDue: (follower: Follower) => boolean): void {
    for (const { wake } of this.#following.filter(isDue)) wake();
    this.#following = this.#following.filter((follower) => !isDue(follower));
  }

  #check(): void {
    const waiting = new Set(this.#waiting.map(({ dispatch }) => dispatch));
    const following = new Set(this.#following.map(({ dispatch }) => dispatch));
    this.#release(({ leader }) => waiting.has(leader) || following.has(leader) || Boolean(this.#blocked.get(leader)));
    if (![...this.#live].every((dispatch) => waiting.has(dispatch) || this.#blocked.get(dispatch))) return;
    const done = this.#waiting.filter(({ isService }) => !isService);
    this.#waiting = this.#waiting.filter(({ isService }) => isService);
    for (const { wake } of done) wake(true);
    if (done.length === 0) this.onQuiet?.();
  }
}
