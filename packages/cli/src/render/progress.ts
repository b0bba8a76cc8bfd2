import { plural } from "@fieldwork/core/plural";
import { noticeOf, type RunEvent } from "@fieldwork/runtime/run";
import { print } from "../outcome.ts";
import { dim, toTerminal, yellow } from "./terminal.ts";

import { tripHeadline } from "./trips.ts";

const REDRAW_MS = 100;
/** Without a terminal, a log gets a line this often. */
const LOG_MS = 5000;

function bar(done: number, total: number): string {
  const filled = Math.round(20 * Math.min(done / (total || 1), 1));
  return `${"█".repeat(filled)}${"░".repeat(20 - filled)}`;
}

/** Shows a run's progress on stderr: a live line for each dispatch and download, or now and then a plain one. */
export class Progress {
  /** The notices that have been shown already. */
  readonly told = new Set<string>();
  readonly #stream = process.stderr;
  readonly #rows = new Map<string, string>();
  readonly #logged = new Map<string, string>();
  readonly #timer = setInterval(() => this.#draw(), this.#stream.isTTY ? REDRAW_MS : LOG_MS);
  readonly #activity = new Map<string, string>();
  #drawn = 0;

  readonly onEvent = (event: RunEvent): void => {
    // A download that failed sends no last event.
    if (event.type === "fallback") for (const key of this.#rows.keys()) if (key.includes("/")) this.#rows.delete(key);
    const notice = noticeOf(event);
    if (notice) {
      this.#erase();
      print(this.#stream, yellow(notice));
      this.told.add(notice);
    } else if (event.type === "trip") {
      this.#erase();
      print(this.#stream, tripHeadline(event.trip));
    } else if (event.type === "output") {
      this.#erase();
      print(this.#stream, event.text);
    } else if (event.type === "download") {
      const { model, received, total } = event;
      const first = !this.#logged.has(model) && !this.#stream.isTTY;
      if (received >= total) this.#rows.delete(model);
      else
        this.#rows.set(
          model,
          `Fetching ${model}  ${bar(received, total)} ${Math.round(received / 1e6)}/${Math.round(total / 1e6)} MB`,
        );
      if (first) this.#draw();
    } else if (event.type === "dispatch") {
      const {
        dispatch: { id, invocable, status, commits },
        progress,
      } = event;
      if (progress) {
        const { message, done = 0, total } = progress;
        this.#activity.set(
          id,
          `${total ? `${bar(done, total)} ${done}/${total} ` : ""}${message.replace(/\s+/g, " ")}`,
        );
      }
      const activity = status === "running" ? (this.#activity.get(id) ?? "working") : status;
      this.#rows.set(id, `${invocable.padEnd(10)}  ${plural(commits, "commit").padEnd(11)}  ${dim(activity)}`);
    }
  };

  close(): void {
    clearInterval(this.#timer);
    this.#erase();
  }

  #draw(): void {
    if (!this.#stream.isTTY) {
      for (const [key, row] of this.#rows) if (this.#logged.get(key) !== row) print(this.#stream, row);
      for (const [key, row] of this.#rows) this.#logged.set(key, row);
      return;
    }
    this.#erase();
    // A row that wrapped, or scrolled away, could not be erased again.
    const rows = [...this.#rows.values()]
      .slice(0, (this.#stream.rows || 24) - 2)
      .map((row) => `${row.slice(0, (this.#stream.columns || 80) - 1)}${dim("")}\n`);
    this.#stream.write(toTerminal(rows.join(""), this.#stream));
    this.#drawn = rows.length;
  }

  #erase(): void {
    if (this.#drawn === 0) return;
    this.#stream.moveCursor(0, -this.#drawn);
    this.#stream.cursorTo(0);
    this.#stream.clearScreenDown();
    this.#drawn = 0;
  }
}
