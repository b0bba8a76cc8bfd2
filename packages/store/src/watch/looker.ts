/** Looks soon after a hint, never twice at once, and once more when the hints have stopped, in case some were lost. */
export class Looker {
  readonly #look: () => Promise<void>;
  readonly #delayMs: number;
  #soon: NodeJS.Timeout | undefined;
  #last: NodeJS.Timeout | undefined;
  #looking: Promise<void> = Promise.resolve();
  #queued = false;
  #closed = false;

  /** `look` must not reject. */
  constructor(look: () => Promise<void>, delayMs: number) {
    this.#look = look;
    this.#delayMs = delayMs;
  }

  readonly hint = (): void => {
    if (this.#closed) return;
    this.#soon ??= setTimeout(() => {
      this.#soon = undefined;
      this.#queue();
    }, this.#delayMs);
    clearTimeout(this.#last);
    this.#last = setTimeout(() => this.#queue(), 1000 + this.#delayMs);
  };

  /** Resolves when the look in progress has ended. No other follows. */
  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#soon);
    clearTimeout(this.#last);
    return this.#looking;
  }

  #queue(): void {
    if (this.#queued) return;
    this.#queued = true;
    this.#looking = this.#looking.then(() => {
      this.#queued = false;
      return this.#closed ? undefined : this.#look();
    });
  }
}
