import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { BIN } from "../project.ts";

export interface Served {
  pid: number | undefined;
  /** The next line that it prints, parsed. */
  next(): Promise<unknown>;
}

/** Keeps a long-running command alive for `work`, and then stops it as Ctrl-C would. */
export async function whileRunning<T>(root: string, args: string[], work: (served: Served) => Promise<T>): Promise<T> {
  const child = spawn(process.execPath, [BIN, "--json", ...args], { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const next = async (): Promise<unknown> => {
    const { done, value } = await lines.next();
    if (done) throw new Error(`\`${args[0]}\` ended early.`);
    return JSON.parse(value);
  };
  try {
    return await work({ pid: child.pid, next });
  } finally {
    child.kill("SIGINT");
    await closed;
  }
}
