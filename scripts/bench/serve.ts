import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { BIN } from "../project.ts";

/** Keeps a long-running command alive for `work`, and then stops it as Ctrl-C would. `next` gives the next line that it prints, parsed. */
export async function whileRunning(
  cwd: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  work: (next: () => Promise<unknown>) => Promise<void>,
): Promise<void> {
  const child = spawn(process.execPath, [BIN, "--json", ...args], { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  try {
    await work(async () => {
      const { done, value } = await lines.next();
      if (done) throw new Error(`\`${args[0]}\` ended early.`);
      return JSON.parse(value);
    });
  } finally {
    child.kill("SIGINT");
    await closed;
  }
}
