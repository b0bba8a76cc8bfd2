import { statSync } from "node:fs";

/** Files checked per call: a millisecond or two of work. */
const SLICE = 400;
const IDLE_MS = 100;

function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "";
  }
}

/**
 * Detects file changes by polling. Each call checks the `always` files and one slice of the others; a timer also checks
 * slices between calls. A file watcher would need a handle for each pattern's folder, and can report late.
 */
export class ChangePoller {
  readonly #always: [string, string][];
  readonly #others: [string, string][];
  readonly #timer = setInterval(() => this.isStale(), IDLE_MS).unref();
  #next = 0;
  #stale = false;

  constructor(always: readonly string[], others: readonly string[]) {
    this.#always = always.map((path) => [path, stampOf(path)]);
    this.#others = others.map((path) => [path, stampOf(path)]);
  }

  isStale(): boolean {
    const slice = this.#others.slice(this.#next, this.#next + SLICE);
    this.#next = this.#next + SLICE < this.#others.length ? this.#next + SLICE : 0;
    this.#stale ||= [...this.#always, ...slice].some(([path, stamp]) => stampOf(path) !== stamp);
    return this.#stale;
  }

  close(): void {
    clearInterval(this.#timer);
  }
}
