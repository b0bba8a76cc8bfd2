import type { StatusLines } from "@fieldwork/operations/person";
import { dim, toTerminal } from "@fieldwork/operations/render/terminal";
import { print } from "./output.ts";

const REDRAW_MS = 100;
/** Without a terminal, a log gets a line this often. */
const LOG_MS = 5000;

export function statusLines(): StatusLines {
  const { stderr } = process;
  const [rows, logged] = [new Map<string, string>(), new Map<string, string>()];
  let drawn = 0;
  const erase = (): void => {
    if (drawn === 0) return;
    stderr.moveCursor(0, -drawn);
    stderr.cursorTo(0);
    stderr.clearScreenDown();
    drawn = 0;
  };
  const draw = (): void => {
    erase();
    // A row that wrapped, or scrolled away, could not be erased again.
    const shown = [...rows.values()]
      .slice(0, (stderr.rows || 24) - 2)
      .map((row) => `${row.slice(0, (stderr.columns || 80) - 1)}${dim("")}\n`);
    stderr.write(toTerminal(shown.join(""), stderr));
    drawn = shown.length;
  };
  const log = (): void => {
    for (const [key, row] of rows) if (logged.get(key) !== row) print(stderr, row);
    for (const [key, row] of rows) logged.set(key, row);
  };
  const timer = stderr.isTTY ? setInterval(draw, REDRAW_MS) : setInterval(log, LOG_MS);
  return {
    rows,
    print(text) {
      erase();
      print(stderr, text);
    },
    announce(key) {
      if (!stderr.isTTY && !logged.has(key)) log();
    },
    close() {
      clearInterval(timer);
      erase();
    },
  };
}

export async function withStatus<T>(work: (show: (message: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let [logged, isShown] = [Date.now(), false];
  try {
    return await work((message) => {
      if (stderr.isTTY) {
        stderr.write(`\r${message}`);
        isShown = true;
      } else if (Date.now() - logged > LOG_MS) {
        stderr.write(`${message}\n`);
        logged = Date.now();
      }
    });
  } finally {
    if (isShown) stderr.write("\r\x1b[K");
  }
}
