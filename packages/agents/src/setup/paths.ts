import { existsSync, lstatSync, readdirSync, readlinkSync, type Stats, statSync } from "node:fs";
import { dirname, join, parse, sep } from "node:path";
import { Repository } from "@fieldwork/git";
import { mainTop } from "./agent-files.ts";

const MOST_LINKS = 40;

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** What lies at a path, be it a link that leads nowhere. */
export const entryAt = (path: string): Stats | undefined =>
  isFolder(dirname(path)) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;

/** Where a write would land, through any symlinks, and spelled as the disk has it. The file need not exist. */
export function realPathOf(path: string, links = 0): string {
  const fold = (name: string): string => name.normalize().toLowerCase();
  const { root } = parse(path);
  return path
    .slice(root.length)
    .split(sep === "/" ? "/" : /[\\/]/)
    .reduce((folder, name) => {
      const next = join(folder, name);
      try {
        if (lstatSync(next).isSymbolicLink() && links < MOST_LINKS) {
          const target = readlinkSync(next);
          return realPathOf(parse(target).root ? target : folder + sep + target, links + 1);
        }
        const names = readdirSync(folder);
        return names.includes(name) ? next : join(folder, names.find((each) => fold(each) === fold(name)) ?? name);
      } catch {
        // It does not exist yet, or its folder cannot be listed.
        return next;
      }
    }, root);
}

/** An agent starts Fieldwork in any folder, so `--workspace` is relative to the top of the repository. */
export async function folderOf(cwd: string, workspace: string | undefined): Promise<string> {
  return workspace === undefined ? cwd : join((await Repository.find(cwd)).top, workspace);
}

/** Whether a write there would land in neither this checkout nor the main one, by a symlink or in a submodule. */
export function isOutside(repository: Repository, path: string): boolean {
  const tops = [repository.top, mainTop(repository)].map((top) => realPathOf(top));
  for (let folder = realPathOf(path); !tops.includes(folder); folder = dirname(folder))
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) return true;
  return false;
}
