import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { namesIn, type Repository } from "@fieldwork/git";

/**
 * How one process cancels another's run: the run keeps a file under the git directory, and stops when that is taken
 * away. A signal would need a process id, which means nothing outside its own container.
 */
const folderOf = ({ sharedDir }: Repository): string => join(sharedDir, "cancellable");

const POLL_MS = 200;

/** Calls `cancel` when another process asks for it, until the returned function is called. */
export function offerCancelling(repository: Repository, run: string, cancel: () => void): () => void {
  const file = join(folderOf(repository), run);
  mkdirSync(folderOf(repository), { recursive: true });
  writeFileSync(file, String(process.pid));
  const timer = setInterval(() => {
    if (existsSync(file)) return;
    clearInterval(timer);
    cancel();
  }, POLL_MS).unref();
  return () => {
    clearInterval(timer);
    requestCancelling(repository, run);
  };
}

export function requestCancelling(repository: Repository, run: string): void {
  rmSync(join(folderOf(repository), run), { force: true });
}

/** The runs that have made the offer, each with the id of its process. */
export function cancellableRuns(repository: Repository): Map<string, number> {
  const folder = folderOf(repository);
  const runs = new Map<string, number>();
  for (const run of namesIn(folder)) {
    try {
      runs.set(run, Number(readFileSync(join(folder, run), "utf8")));
    } catch {
      // It ended just now.
    }
  }
  return runs;
}
