import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { path, sleep } from "zx";
import { BIN } from "../project.ts";
import { middle } from "./timing.ts";

const SAVES = 25;
const IDLE_SECONDS = 5;

/** User and system time in milliseconds. Linux counts them in hundredths of a second. */
function cpuMs(pid: number | undefined): number {
  if (process.platform !== "linux") return Number.NaN;
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

/** Saves notes under `watch` with the `listen` service, which writes to `heard`. */
export async function timeWatching(root: string, heard: string): Promise<{ saveMs: number; idleCpu: string }> {
  const watcher = spawn(process.execPath, [BIN, "--json", "watch", "listen", "--field", "notes"], {
    cwd: root,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const lines = createInterface({ input: watcher.stdout })[Symbol.asyncIterator]();
  const settled = async (): Promise<void> => {
    for (let line = await lines.next(); JSON.parse(line.value).type !== "settled"; ) line = await lines.next();
  };
  try {
    await settled();
    const saved = new Map<string, number>();
    for (let n = 100; n < 100 + SAVES; n++) {
      await sleep(300);
      saved.set(`notes/n${n}`, Date.now());
      appendFileSync(path.join(root, `fields/notes/n${n}.md`), "One more line.\n");
      await settled();
    }
    const delays = readFileSync(heard, "utf8")
      .trim()
      .split("\n")
      .map((line) => Number(line.split(" ")[1]) - (saved.get(line.split(" ")[0] ?? "") ?? Number.NaN));
    if (delays.length !== SAVES) throw new Error(`${SAVES} saves gave ${delays.length} events.`);
    // The watcher takes one last look after the last save, and Node then tidies its heap.
    await sleep(12_000);
    const before = cpuMs(watcher.pid);
    await sleep(1000 * IDLE_SECONDS);
    return { saveMs: middle(delays), idleCpu: `${cpuMs(watcher.pid) - before} ms in ${IDLE_SECONDS} s` };
  } finally {
    watcher.kill("SIGINT");
    await once(watcher, "close");
  }
}
