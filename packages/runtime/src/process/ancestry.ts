import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import { isHeld, type Lock, namesIn, type Repository, tryLock } from "@fieldwork/git";

const folderOf = ({ sharedDir }: Repository): string => join(sharedDir, "unconfined");

/** Says, for as long as it is held, that whatever descends from this process belongs to a run. */
export function markUnconfined(repository: Repository, run: string): Lock {
  const file = join(folderOf(repository), `${process.pid}.${run}`);
  mkdirSync(folderOf(repository), { recursive: true });
  const lock = tryLock(file);
  return {
    release() {
      lock?.release();
      rmSync(file, { force: true });
    },
  };
}

/** Only the parent, where there is no `ps`. */
function ancestors(): string[] {
  // Not ps-list, which is asynchronous.
  const listed = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" }).stdout ?? "";
  const parents = new Map([...listed.matchAll(/(\d+) +(\d+)/g)].map(([, pid = "", parent = ""]) => [pid, parent]));
  const line = new Set([String(process.ppid)]);
  for (const pid of line) line.add(parents.get(pid) ?? pid);
  return [...line];
}

/** Refuses if this process descends from a run of this repository. A confined one cannot reach the repository at all. */
export function requireOutsideRuns(repository: Repository, hint?: string): void {
  const folder = folderOf(repository);
  const marks = namesIn(folder);
  const above = marks.length > 0 ? ancestors() : [];
  for (const mark of marks) {
    const [pid = "", run] = mark.split(".");
    if (!above.includes(pid)) continue;
    // A lock that is not held was left by a dead engine, and its process id may have been reused.
    if (isHeld(join(folder, mark)))
      throw new FieldworkError(
        "POLICY_VIOLATION",
        `This is being run inside the run ${run}, and only a person can do it.`,
        { hint },
      );
  }
}
