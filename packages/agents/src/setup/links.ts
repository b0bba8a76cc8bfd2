import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Repository } from "@fieldwork/git";
import { readCapped } from "@fieldwork/git/checkout/files";
import { AGENTS } from "./agent-files.ts";
import { entryAt, realPathOf } from "./paths.ts";

const PLACES = Object.values(AGENTS).flatMap(({ servers, hooks, skills, instructions }) =>
  [servers, hooks, skills, instructions].map((file) => `:(top)${file.split("/")[0]}`),
);

export const RESTORE_LINKS =
  "Run `git config core.symlinks true` and check it out again. On Windows that needs Developer Mode.";

/** The links among the agents' files, by their paths from the top of the repository. */
export class Links {
  /** With `core.symlinks=false`, as on Windows, git checks a link out as a plain file that holds its target. */
  readonly #plain = new Map<string, string>();
  readonly #top: string;

  constructor({ top, git }: Repository) {
    this.#top = realPathOf(top);
    for (const file of git.linksSync([...new Set([...PLACES, ":(top)CLAUDE.md"])])) {
      const target = readCapped(join(top, file))?.toString();
      if (target && !/[\n\0]/.test(target)) this.#plain.set(file, target);
    }
  }

  isLink(file: string): boolean {
    return this.#plain.has(file) || entryAt(join(this.#top, file))?.isSymbolicLink() === true;
  }

  /** The links that are plain files here, and lie on the way to this path or below it. */
  plainAround(file: string): string[] {
    return [...this.#plain.keys()].filter((link) => `${file}/`.startsWith(`${link}/`) || link.startsWith(`${file}/`));
  }

  /** The file that this one stands for, through links of either kind. One that leads out of the checkout keeps its name. */
  follow(file: string): string {
    const target = this.#plain.get(file);
    const path = target ? resolve(this.#top, dirname(file), target) : join(this.#top, file);
    const real = relative(this.#top, realPathOf(path)).replaceAll(sep, "/");
    return real.startsWith("../") || isAbsolute(real) ? file : real;
  }
}
