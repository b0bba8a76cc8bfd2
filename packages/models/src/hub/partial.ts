import { createHash, randomBytes } from "node:crypto";
import { readdir, rm, stat } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";

const HOST = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);
const PARTIAL = /\.fieldwork-(?<host>[0-9a-f]{8})-(?<pid>\d+)-[0-9a-f]+\.partial$/;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** A path unique to this download, so that no lock is needed. It names the host and process, for `sweepPartials`. */
export function partialPath(target: string): string {
  return `${target}.fieldwork-${HOST}-${process.pid}-${randomBytes(4).toString("hex")}.partial`;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "EPERM";
  }
}

/** Removes what killed downloads left. Another host's processes cannot be seen, so its files go by age alone. */
export async function sweepPartials(folder: string): Promise<void> {
  const sweep = async (name: string): Promise<void> => {
    const owner = PARTIAL.exec(name)?.groups;
    if (!owner) return;
    const path = join(folder, name);
    const orphaned = owner.host === HOST && !isRunning(Number(owner.pid));
    if (orphaned || Date.now() - (await stat(path)).mtimeMs > ABANDONED_AFTER_MS) await rm(path);
  };
  // The folder may be missing or read-only, and another process may be sweeping too.
  await Promise.allSettled((await readdir(folder).catch(() => [])).map(sweep));
}
