import type { Repository } from "../repository.ts";
import { awaitUnlocked, refLocks } from "./git-locks.ts";

/**
 * Git syncs neither refs nor loose objects unless it is told to, and on macOS its default method leaves them in the
 * drive's cache. Emptying that cache is slow, so there `batch` does it once for all the loose objects.
 */
export const DURABLE = [
  "-c",
  "core.fsync=committed,reference",
  "-c",
  `core.fsyncMethod=${process.platform === "darwin" ? "batch" : "fsync"}`,
];
const ATTEMPTS = 20;

/** With no `from` the ref must be absent, and with no `to` it is so afterwards. */
export interface RefMove {
  ref: string;
  from?: string;
  to?: string;
}

/** Moves all of these refs or none, waiting out git's locks on them. Resolves to git's reason if it moved none. */
export async function updateRefs(repository: Repository, moves: readonly RefMove[]): Promise<string | undefined> {
  if (moves.length === 0) return undefined;
  const input = moves
    .map(({ ref, from, to }) =>
      from
        ? to
          ? `update ${ref} ${to} ${from}\n`
          : `delete ${ref} ${from}\n`
        : to
          ? `create ${ref} ${to}\n`
          : `verify ${ref}\n`,
    )
    .join("");
  const locks = refLocks(
    repository,
    moves.map(({ ref }) => ref),
    moves.some(({ from, to }) => from && !to),
  );
  const args = [...DURABLE, "update-ref", "-m", "fieldwork", "--stdin"];
  for (let attempt = 1; ; attempt++) {
    await awaitUnlocked(repository, locks);
    const { status, stderr } = await repository.git.attempt(args, { input, detached: true });
    if (status === 0) return undefined;
    const wasLocked = /\.lock|packed-refs\.new|cannot lock references/.test(stderr);
    if (!wasLocked || attempt === ATTEMPTS) return stderr.trim();
  }
}
