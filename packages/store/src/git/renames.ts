import { treeWith } from "./commit.ts";
import type { Repository } from "./repository.ts";

const RECENT_COMMITS = 500;

export interface Fate {
  /** The new path, or null if the file was deleted. */
  to: string | null;
  /** The id of its content before that. */
  blob: string;
}

/**
 * What became of files that are gone, by their old paths. It looks at the
 * uncommitted paths first, then back through the history of `head`.
 */
export async function fatesOfFiles(
  repository: Repository,
  head: string | undefined,
  dirty: readonly string[],
  roots: readonly string[],
): Promise<Map<string, Fate>> {
  if (!head) return new Map();
  const options = ["-z", "-M", "--raw", "--no-abbrev", "--diff-filter=RD"];
  const paths = ["--", ...repository.pathspecs(roots)];
  const { git } = repository;
  const lists = await Promise.all([
    dirty.length > 0
      ? treeWith(repository, head, dirty).then((tree) =>
          git.fields(["diff-tree", "-r", ...options, head, tree, ...paths]),
        )
      : [],
    git.fields([
      "log",
      "--format=",
      "--no-show-signature",
      "--no-follow",
      `--max-count=${RECENT_COMMITS}`,
      ...options,
      head,
      ...paths,
    ]),
  ]);
  const fields = lists.flat();
  const fates = new Map<string, Fate>();
  for (let at = 0; at < fields.length; ) {
    const [, , blob = "", , status] = fields[at++]?.trim().split(" ") ?? [];
    const from = repository.fromGit(fields[at++] ?? "");
    const to = status?.startsWith("R") ? repository.fromGit(fields[at++] ?? "") : null;
    if (!fates.has(from)) fates.set(from, { to, blob });
  }
  return fates;
}
