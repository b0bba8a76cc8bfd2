import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join, parse, posix, relative, sep } from "node:path";
import { CONFIG_FILE } from "@fieldwork/core/documents";
import { memo } from "@fieldwork/core/memo";
import { Repository } from "@fieldwork/git/repository";

const MOST_LINKS = 40;

export const hasWorkspace = ({ root }: Repository): boolean => existsSync(join(root, CONFIG_FILE));

export const pathFrom = (folder: string, file: string): string => relative(folder, file).replaceAll(sep, "/");

/** Where a write would land, through any symlinks, and spelled as the disk has it. The file need not exist. */
export function landing(path: string, links = 0): string {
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
          return landing(parse(target).root ? target : folder + sep + target, links + 1);
        }
        const names = readdirSync(folder);
        return names.includes(name) ? next : join(folder, names.find((each) => fold(each) === fold(name)) ?? name);
      } catch {
        // It does not exist yet, or its folder cannot be listed.
        return next;
      }
    }, root);
}

/** The worktrees of one repository, each seen from the same workspace. `home` is where the agent was started. */
export class Checkouts {
  readonly home: Repository;
  readonly #found = new Map<string, Promise<Repository | undefined>>();

  private constructor(home: Repository) {
    this.home = home;
  }

  /** The first of the folders that lies in a repository. An agent's own may have been removed under it. */
  static async around([folder = "", ...others]: readonly string[], workspace?: string): Promise<Checkouts> {
    try {
      const found = await Repository.find(folder);
      return new Checkouts(
        workspace === undefined ? found : found.within(posix.join(workspace, "/").replace(/^\.\//, "")),
      );
    } catch (error) {
      if (others.length === 0) throw error;
      return Checkouts.around(others, workspace);
    }
  }

  /** The innermost checkout around this path. A submodule or a nested repository counts as part of it. */
  async holding(path: string): Promise<Repository | undefined> {
    const { home } = this;
    for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
      if (folder === home.top) return home;
      if (!existsSync(join(folder, ".git"))) continue;
      const found = await memo(this.#found, folder, () => Repository.find(folder).catch(() => undefined));
      if (found && landing(found.commonDir) === landing(home.commonDir)) return found.within(home.prefix);
    }
    return undefined;
  }

  /** Those whose policies bind in `checkout`: its own and `home`'s. A worktree that has no workspace takes the main one's. */
  async governing(checkout: Repository): Promise<Repository[]> {
    const own = distinct([this.home, checkout]).filter(hasWorkspace);
    const main = own.length > 0 ? undefined : await this.holding(dirname(landing(this.home.commonDir)));
    return main && hasWorkspace(main) ? [main] : own;
  }
}

export const distinct = (checkouts: readonly (Repository | undefined)[]): Repository[] => [
  ...new Map(checkouts.flatMap((each) => (each ? [[each.top, each] as const] : []))).values(),
];
