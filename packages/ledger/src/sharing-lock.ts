import { join } from "node:path";
import { type Repository, withLock } from "@fieldwork/git";

/** `sync`, `pr` and `prune` move the same refs, which all worktrees share, so they take turns. */
export function withSharingLock<T>(repository: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(join(repository.sharedDir, "sharing.owner"), work);
}
