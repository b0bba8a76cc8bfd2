import { existsSync } from "node:fs";
import { dirname, join, posix, relative, sep } from "node:path";
import { CONFIG_FILE, memo } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { realPathOf } from "../setup/paths.ts";

export const hasWorkspace = ({ root }: Repository): boolean => existsSync(join(root, CONFIG_FILE));

export const pathFrom = (folder: string, file: string): string => relative(folder, file).replaceAll(sep, "/");

/** The worktrees of one repository, each seen from the same workspace. `home` is where the agent was started. */
export class Checkouts {
  readonly #found = new Map<string, Promise<Repository | undefined>>();

  private constructor(readonly home: Repository) {}

  /** Uses the first of the folders that is in a repository, since the agent's own folder may have been removed. */
  static async around([folder = "", ...others]: readonly string[], workspace?: string): Promise<Checkouts> {
    try {
      const found = await Repository.findAgain(folder);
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
      if (found && realPathOf(found.commonDir) === realPathOf(home.commonDir)) return found.within(home.prefix);
    }
    return undefined;
  }

  /** The checkouts whose policies apply in `checkout`: itself and `home`. A worktree without a workspace uses the main checkout's. */
  async governing(checkout: Repository): Promise<Repository[]> {
    const own = distinct([this.home, checkout]).filter(hasWorkspace);
    const main = own.length > 0 ? undefined : await this.holding(dirname(realPathOf(this.home.commonDir)));
    return main && hasWorkspace(main) ? [main] : own;
  }
}

export const distinct = (checkouts: readonly (Repository | undefined)[]): Repository[] => [
  ...new Map(checkouts.flatMap((each) => (each ? [[each.top, each] as const] : []))).values(),
];
