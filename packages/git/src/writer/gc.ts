import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { reached } from "../fault-points.ts";
import type { Repository } from "../repository.ts";

/**
 * `git gc --prune=now` first works out what is reachable, and later deletes every other loose object, even one that
 * has got a ref in between. It leaves a pack alone that is new to it.
 */
export async function packAgainstPruning(
  repository: Repository,
  tips: readonly string[],
  settled: readonly string[],
): Promise<void> {
  // This does not cover a snapshot of uncommitted notes in the moment before a ref holds it. If that is pruned, the
  // run fails and the notes stay on disk.
  const input = [...tips, ...settled.map((id) => `^${id}`)].map((line) => `${line}\n`).join("");
  const pack = join(repository.commonDir, "objects/pack/pack");
  // It fails if one of the objects is gone already.
  await repository.git.run(["pack-objects", "--revs", "--incremental", "--non-empty", "--quiet", pack], {
    input,
    detached: true,
  });
}

/** Whether a `git gc` ran at some time during `work`. It keeps a file while it runs, and begins by packing the refs. */
export async function isCollectedDuring({ commonDir }: Repository, work: () => Promise<void>): Promise<boolean> {
  const isRunning = (): boolean => existsSync(join(commonDir, "gc.pid"));
  const packedAt = (): number | undefined =>
    statSync(join(commonDir, "packed-refs"), { throwIfNoEntry: false })?.ctimeMs;
  const [before, wasRunning] = [packedAt(), isRunning()];
  await work();
  return wasRunning || isRunning() || packedAt() !== before;
}

export async function missingAmong(repository: Repository, ids: readonly string[]): Promise<Set<string>> {
  const input = [...new Set(ids)].map((id) => `${id}\n`).join("");
  const lines = await repository.git.run(["cat-file", "--batch-check"], { input });
  return new Set([...lines.matchAll(/^(\w+) missing$/gm)].map(([, id = ""]) => id));
}

/** How often a writer that stays open, such as that of `watch`, checks whether to pack. */
export const PACK_EVERY_MS = 600_000;

/**
 * Lets git pack the repository if it finds that due. `git commit` does the same when it ends, but a clone in which only
 * agents write never runs that, and each publication leaves a pack or loose objects behind. Git follows the user's
 * own `gc.*` settings, works in the background, and keeps recent objects even if nothing names them yet.
 */
export async function packIfDue({ git }: Repository): Promise<void> {
  reached("run.packing");
  try {
    const { stdout } = await git.attempt(["config", "--type=bool", "maintenance.auto"]);
    if (stdout.trim() !== "false") await git.attempt(["gc", "--auto", "--quiet"], { detached: true });
  } catch {
    // The work is safe as it is, and the next run tries again.
  }
}
