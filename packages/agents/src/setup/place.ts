import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Repository } from "@fieldwork/git/repository";
import { landing } from "../connection/checkouts.ts";
import { mainTop } from "./agents.ts";

/** An agent starts us wherever it happens to be, so a workspace below the top of the repository is named from there. */
export async function folderOf(cwd: string, workspace: string | undefined): Promise<string> {
  return workspace === undefined ? cwd : join((await Repository.find(cwd)).top, workspace);
}

/** Whether a write there would land in neither this checkout nor the main one, by a symlink or in a submodule. */
export function isOutside(repository: Repository, path: string): boolean {
  const tops = [repository.top, mainTop(repository)].map((top) => landing(top));
  for (let folder = landing(path); !tops.includes(folder); folder = dirname(folder))
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) return true;
  return false;
}
