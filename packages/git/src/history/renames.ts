import { treeWith } from "../checkout/commit.ts";
import type { Repository } from "../repository.ts";

const RECENT_COMMITS = 500;
const LOG = ["log", "--format=", "--no-show-signature", "--no-follow", "--no-relative"];
const RENAMES_AND_DELETIONS = ["-z", "-M", "--raw", "--no-abbrev", "--diff-filter=RD"];

export interface RemovedFile {
  /** The new path, or null if the file was deleted. */
  to: string | null;
  /** The id of its content before that. */
  blob: string;
}

/**
 * What became of files that are gone, by their old paths. It looks at the
 * uncommitted paths first, then back through the history of `head`.
 */
export async function findRemovedFiles(
  repository: Repository,
  head: string | undefined,
  dirty: readonly string[],
  roots: readonly string[],
): Promise<Map<string, RemovedFile>> {
  if (!head) return new Map();
  const paths = ["--", ...repository.pathspecs(roots)];
  const { git } = repository;
  const lists = await Promise.all([
    dirty.length > 0
      ? treeWith(repository, head, dirty).then((tree) =>
          git.fields(["diff-tree", "-r", ...RENAMES_AND_DELETIONS, head, tree, ...paths]),
        )
      : [],
    git.fields([...LOG, `--max-count=${RECENT_COMMITS}`, ...RENAMES_AND_DELETIONS, head, ...paths]),
  ]);
  const removed = new Map<string, RemovedFile>();
  for (const [from, removal] of pairsIn(repository, lists.flat())) if (!removed.has(from)) removed.set(from, removal);
  return removed;
}

/** The pairs of paths in git's raw list of renames and deletions. A deletion has no second one. */
function pairsIn(repository: Repository, fields: readonly string[]): [from: string, removal: RemovedFile][] {
  const pairs: [string, RemovedFile][] = [];
  for (let at = 0; at < fields.length; ) {
    const [, , blob = "", , status] = fields[at++]?.trim().split(" ") ?? [];
    const from = repository.fromGit(fields[at++] ?? "");
    pairs.push([from, { to: status?.startsWith("R") ? repository.fromGit(fields[at++] ?? "") : null, blob }]);
  }
  return pairs;
}

/**
 * The paths in `head` of the files that have been renamed since `from`. It follows each commit, since a file that was
 * also rewritten no longer looks like itself, and then compares the two ends, since a move may take two commits.
 */
export async function renamesSince(
  repository: Repository,
  from: string,
  head: string,
  roots: readonly string[],
): Promise<Map<string, string>> {
  const paths = ["--", ...repository.pathspecs(roots)];
  const mainLine = ["--first-parent", "--diff-merges=first-parent", "--reverse"];
  const [steps, ends] = await Promise.all([
    repository.git.fields([...LOG, ...mainLine, ...RENAMES_AND_DELETIONS, head, `^${from}`, ...paths]),
    repository.git.fields(["diff-tree", "-r", ...RENAMES_AND_DELETIONS, from, head, ...paths]),
  ]);
  const origins = new Map<string, string>();
  const vacated = new Set<string>();
  for (const [path, { to }] of pairsIn(repository, steps)) {
    const origin = origins.get(path) ?? (vacated.has(path) ? undefined : path);
    origins.delete(path);
    vacated.add(path);
    if (to !== null && origin !== undefined) origins.set(to, origin);
  }
  const renames = new Map([...origins].map(([to, origin]) => [origin, to]));
  for (const [path, { to }] of pairsIn(repository, ends))
    if (to !== null && !renames.has(path) && !origins.has(to)) renames.set(path, to);
  return new Map([...renames].filter(([path, to]) => path !== to));
}
