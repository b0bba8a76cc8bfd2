import { existsSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { FieldworkError, foldersAbove, groupBy, memo } from "@fieldwork/core";
import { namesIn } from "../disk.ts";
import type { Repository } from "../repository.ts";

export const foldCase = (path: string): string => path.normalize().toLowerCase();

/** The pairs among these paths that differ only in case. */
export function caseTwins(paths: Iterable<string>): [string, string][] {
  const groups = groupBy(new Set(paths), (path) => foldCase(path));
  return [...groups.values()].flatMap(([first = "", ...others]) =>
    others.map((other): [string, string] => [first, other]),
  );
}

/** Tells whether a path leads to something that the disk spells otherwise. It reads each folder once. */
function aliasFinder({ root }: Repository): (path: string) => boolean {
  const listings = new Map<string, Set<string>>();
  const listing = (folder: string): Set<string> =>
    memo(listings, folder, () => new Set(namesIn(folder).map((name) => name.normalize())));
  return (path) =>
    existsSync(resolve(root, path)) &&
    path
      .split("/")
      .some((name, at, names) => name !== ".." && !listing(join(root, ...names.slice(0, at))).has(name.normalize()));
}

/**
 * On a disk that ignores case, both names of a renamed file lead to it. This maps each such path that is not the
 * file's true name to its twin. On other disks it is empty.
 */
export function aliasesAmong(repository: Repository, paths: Iterable<string>): Map<string, string> {
  const isAlias = aliasFinder(repository);
  const pairs = caseTwins(paths).flatMap(([a, b]) => [[a, b] as const, [b, a] as const]);
  return new Map(pairs.filter(([path]) => isAlias(path)));
}

/** Refuses to write into a folder that the disk takes for another, such as a submodule, unless git knows it so too. */
export async function requireOwnFolders(repository: Repository, paths: readonly string[]): Promise<void> {
  const above = paths.flatMap(foldersAbove);
  for (const folder of [...new Set(above)].filter(aliasFinder(repository))) {
    if (await repository.git.run(["ls-files", "--", ...repository.pathspecs([folder])])) continue;
    throw new FieldworkError("USAGE", `${folder} differs only in case from a folder that is there already.`, {
      hint: "Use that folder's spelling, or choose another name.",
    });
  }
}

/** Gives files and their folders the spelling of these aliases. Writing under an alias would keep the old one. */
export function respell({ root }: Repository, aliases: Iterable<readonly [string, string]>): void {
  const done = new Set<string>();
  for (const [alias, twin] of aliases) {
    const [names, old] = [alias.split("/"), twin.split("/")];
    for (const [at, name] of names.entries()) {
      const folder = join(root, ...names.slice(0, at));
      if (name === old[at] || done.has(join(folder, name))) continue;
      renameSync(join(folder, old[at] ?? name), join(folder, name));
      done.add(join(folder, name));
    }
  }
}
