import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { CONFIG_FILE, digest } from "@fieldwork/core";
import { replaceFile } from "../disk.ts";
import { type TreeChange, treeChanges } from "../objects.ts";
import type { Repository } from "../repository.ts";

/** A workspace's records lie in these folders of the ledger, below the workspace's own path. */
const RECORD_FOLDER = /^(.*\/)?(?:fields\/(?:tripwires|verdicts)|agents)$/;

/**
 * Reads the ledger at each place where the workspace has been, oldest first, and then where it is. Without its earlier
 * paths, moving its folder would lift every stop-line.
 */
export async function atEachWorkspacePath<T>(
  repository: Repository,
  ledger: string,
  read: (home: Repository) => Promise<T>,
): Promise<T[]> {
  const [former, own] = await Promise.all([formerWorkspaces(repository, ledger), read(repository)]);
  return [...(await Promise.all(former.map(read))), own];
}

async function formerWorkspaces(repository: Repository, ledger: string): Promise<Repository[]> {
  const folders = await repository.git.fields(["ls-tree", "-d", "-r", "-z", "--name-only", ledger]);
  const isVacated = (prefix: string): boolean =>
    prefix !== repository.prefix && !existsSync(join(repository.top, prefix, CONFIG_FILE));
  const prefixes = folders.flatMap((folder) => (RECORD_FOLDER.test(folder) ? folder.replace(RECORD_FOLDER, "$1") : []));
  const vacated = [...new Set(prefixes)].filter(isVacated);
  const former = vacated.length > 0 ? await formerPrefixes(repository, vacated) : [];
  return former.filter((prefix) => vacated.includes(prefix)).map((prefix) => repository.within(prefix));
}

/**
 * The workspace's earlier paths. Finding them may walk all of history, so an answer that no later commit can change is
 * cached.
 */
async function formerPrefixes(repository: Repository, vacated: readonly string[]): Promise<string[]> {
  const kept = join(repository.localDir, "moves", digest([repository.prefix, vacated], 16));
  if (existsSync(kept)) return readFileSync(kept, "utf8").split("\0").slice(0, -1);
  const top = repository.within("");
  const head = await top.commitOf("HEAD");
  if (!head) return [];
  const isCommitted = (await treeChanges(repository, undefined, head, [CONFIG_FILE])).length > 0;
  const configs = vacated.map((prefix) => prefix + CONFIG_FILE);
  const former = isCommitted
    ? []
    : likeliest(repository.prefix, prefixesOf(await treeChanges(top, undefined, head, configs)));
  for (let [prefix, since] = [former[0] ?? repository.prefix, head]; ; ) {
    const founding = [
      "log",
      "-1",
      "--no-show-signature",
      "--no-follow",
      "--no-renames",
      "--diff-filter=A",
      "--format=%P %H",
    ];
    const line = await top.git.run([...founding, since, "--", ...top.pathspecs([prefix + CONFIG_FILE])]);
    const [parent, commit] = line.split(" ");
    if (!parent || !commit) break;
    const removed = (await treeChanges(top, parent, commit)).filter(({ after }) => !after);
    const [from] = likeliest(prefix, prefixesOf(removed));
    if (from === undefined) break;
    former.unshift(from);
    [prefix, since] = [from, parent];
  }
  if (isCommitted && !existsSync(join(repository.commonDir, "shallow"))) {
    replaceFile(kept, former.map((prefix) => `${prefix}\0`).join(""));
  }
  return former;
}

const prefixesOf = (changes: readonly TreeChange[]): string[] =>
  changes.flatMap(({ path }) => (posix.basename(path) === CONFIG_FILE ? path.slice(0, -CONFIG_FILE.length) : []));

/** Of several workspaces that moved at once, the one whose folder had the same name. */
function likeliest(prefix: string, candidates: readonly string[]): string[] {
  const namesake = candidates.find((each) => posix.basename(each) === posix.basename(prefix));
  return namesake === undefined ? candidates.slice(0, 1) : [namesake];
}
