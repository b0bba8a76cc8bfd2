/** Runs a task soon after a trigger, never concurrently, and again after the last trigger, in case some were lost. */
export class Debouncer {
  #soon: NodeJS.Timeout | undefined;
  #last: NodeJS.Timeout | undefined;
  #running: Promise<void> = Promise.resolve();
  #queued = false;
  #closed = false;

  /** `task` must not reject. */
  constructor(
    private readonly task: () => Promise<void>,
    private readonly delayMs: number,
  ) {}

  readonly trigger = (): void => {
    if (this.#closed) return;
    this.#soon ??= setTimeout(() => {
      this.#soon = undefined;
      this.#queue();
    }, this.delayMs);
    clearTimeout(this.#last);
    this.#last = setTimeout(() => this.#queue(), 1000 + this.delayMs);
  };

  /** Cancels pending runs, and resolves when the current one ends. */
  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#soon);
    clearTimeout(this.#last);
    return this.#running;
  }

  #queue(): void {
    if (this.#queued) return;
    this.#queued = true;
    this.#running = this.#running.then(() => {
      this.#queued = false;
      return this.#closed ? undefined : this.task();
    });
  }
}
