import { join } from "node:path";
import { textIn } from "../disk.ts";
import { type LoggedCommit, readLog } from "../log.ts";
import type { Repository } from "../repository.ts";

const FIRST_PAGE = 16;
const LAST_PAGE = 2000;
/** A reader that has come this far is likely to go on, so git reads the next page meanwhile. */
const READ_AHEAD_AFTER = 100;

/** The commits of a history, newest first. Their changes are read a page at a time, as far as a reader gets. */
export class CommitPages {
  readonly #paths: string[];
  readonly #pages: Promise<LoggedCommit[]>[] = [];
  #read = 0;

  constructor(
    private readonly repository: Repository,
    private readonly ids: readonly string[],
    roots: readonly string[],
  ) {
    this.#paths = repository.pathspecs(roots);
  }

  async *pages(): AsyncGenerator<LoggedCommit[]> {
    for (let at = 0; ; at++) {
      const page = await this.#page(at);
      if (!page) return;
      // A failed read-ahead is reported when the reader reaches that page.
      if (this.#read > READ_AHEAD_AFTER) this.#page(at + 1)?.catch(() => undefined);
      yield page;
    }
  }

  #page(at: number): Promise<LoggedCommit[]> | undefined {
    if (at === this.#pages.length && this.#read < this.ids.length) {
      const ids = this.ids.slice(this.#read, this.#read + Math.min(FIRST_PAGE + this.#read, LAST_PAGE));
      this.#read += ids.length;
      this.#pages.push(readLog(this.repository, ["--no-walk=unsorted", "--", ...this.#paths], ids));
    }
    return this.#pages[at];
  }
}

/** The oldest commits of a shallow clone. Each seems to add every file, which its author did not. */
export function shallowEnds({ commonDir }: Repository): Set<string> {
  return new Set(textIn(join(commonDir, "shallow")).match(/\S+/g));
}

/** Merges are left out, because their changes are already in the merged commits, under the true authors. */
export async function commitIds(repository: Repository, selection: readonly string[]): Promise<string[]> {
  const listed = await repository.git.run(["rev-list", "--no-merges", "--date-order", ...selection, "--"]);
  return listed.split("\n").filter(Boolean);
}
