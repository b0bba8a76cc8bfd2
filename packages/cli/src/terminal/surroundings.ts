import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONFIG_FILE } from "@fieldwork/core";
import type { Surroundings } from "@fieldwork/operations/render/terminal";

/** Found on disk, since asking git would cost every command another process. Undefined outside a repository. */
export function surroundingsOf(cwd: string): Surroundings | undefined {
  if (!existsSync(cwd)) return undefined;
  const here = realpathSync(cwd);
  let workspace: string | undefined;
  for (let folder = here; ; folder = dirname(folder)) {
    if (existsSync(join(folder, CONFIG_FILE))) workspace ??= folder;
    if (existsSync(join(folder, ".git"))) return { here, top: folder, workspace };
    if (folder === dirname(folder)) return undefined;
  }
}
