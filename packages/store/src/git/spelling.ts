import { existsSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { memo } from "@fieldwork/core/memo";
import { namesIn } from "../disk.ts";
import type { Repository } from "./repository.ts";

const fold = (path: string): string => path.normalize().toLowerCase();

/** The pairs among these paths that differ only in case. */
export function caseTwins(paths: Iterable<string>): [string, string][] {
  const groups = new Map<string, string[]>();
  for (const path of new Set(paths)) memo(groups, fold(path), () => []).push(path);
  return [...groups.values()].flatMap(([first = "", ...others]) =>
    others.map((other): [string, string] => [first, other]),
  );
}

/**
 * On a disk that ignores case, both names of a renamed file lead to it. This maps each such path that is not the
 * file's true name to its twin. On other disks it is empty.
 */
export function aliasesAmong({ root }: Repository, paths: Iterable<string>): Map<string, string> {
  const listings = new Map<string, Set<string>>();
  const listing = (folder: string): Set<string> =>
    memo(listings, folder, () => new Set(namesIn(folder).map((name) => name.normalize())));
  const isAlias = (path: string): boolean =>
    existsSync(resolve(root, path)) &&
    path
      .split("/")
      .some((name, at, names) => name !== ".." && !listing(join(root, ...names.slice(0, at))).has(name.normalize()));
  return new Map(
    caseTwins(paths)
      .flatMap(([a, b]): [string, string][] => [
        [a, b],
        [b, a],
      ])
      .filter(([path]) => isAlias(path)),
  );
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
