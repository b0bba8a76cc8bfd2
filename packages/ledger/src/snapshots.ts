import { type LoggedCommit, type Repository, readLog, type TreeChange, trailerOf } from "@fieldwork/git";
import { SNAPSHOT_TRAILER } from "@fieldwork/git/checkout/commit";

/** Snapshots are recognised by their trailer, since a rebase changes their ids. */
export const isSnapshot = (commit: LoggedCommit): boolean => trailerOf(commit, SNAPSHOT_TRAILER) !== undefined;

/** What these commits, oldest first, change altogether. */
export function netChanges(commits: readonly Pick<LoggedCommit, "changes">[]): TreeChange[] {
  const net = new Map<string, TreeChange>();
  for (const change of commits.flatMap(({ changes }) => changes)) {
    net.set(change.path, { ...change, before: (net.get(change.path) ?? change).before });
  }
  return [...net.values()].filter(({ before, after }) => before?.id !== after?.id || before?.mode !== after?.mode);
}

/**
 * The uncommitted files that pushing `tips` would publish, to somebody who has `known`. It goes by the commits, so it
 * also finds the snapshot of another run, or of another workspace, on whose branch this one was started.
 */
export async function unpublishedNotes(
  repository: Repository,
  tips: Iterable<string>,
  known: Iterable<string>,
): Promise<string[]> {
  const range = [...tips, ...[...new Set(known)].map((id) => `^${id}`)];
  const log = await readLog(repository, ["--basic-regexp", `--grep=^${SNAPSHOT_TRAILER}: `, "--"], range);
  return [...new Set(log.filter(isSnapshot).flatMap(({ changes }) => changes.map(({ path }) => path)))];
}
