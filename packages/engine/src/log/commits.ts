import { join } from "node:path";
import { textIn } from "@fieldwork/store/disk";
import { type LoggedCommit, readLog } from "@fieldwork/store/git/log";
import type { Repository } from "@fieldwork/store/git/repository";

const FIRST_PAGE = 16;
/** The ids go on a command line, which Windows limits to 32 KB. */
const LAST_PAGE = 400;

/** The commits of a history, newest first. Their changes are read a page at a time, as far as a reader gets. */
export class Commits {
  readonly #repository: Repository;
  readonly #ids: readonly string[];
  readonly #paths: string[];
  readonly #pages: LoggedCommit[][] = [];
  #read = 0;

  constructor(repository: Repository, ids: readonly string[], roots: readonly string[]) {
    this.#repository = repository;
    this.#ids = ids;
    this.#paths = repository.pathspecs(roots);
  }

  async *pages(): AsyncGenerator<LoggedCommit[]> {
    yield* this.#pages;
    while (this.#read < this.#ids.length) {
      const ids = this.#ids.slice(this.#read, this.#read + Math.min(FIRST_PAGE + this.#read, LAST_PAGE));
      const page = await readLog(this.#repository, ["--no-walk=unsorted", ...ids, "--", ...this.#paths]);
      this.#read += ids.length;
      this.#pages.push(page);
      yield page;
    }
  }
}

/** The oldest commits of a shallow clone. Each seems to add every file, which its author did not. */
export function shallowEnds({ commonDir }: Repository): Set<string> {
  return new Set(textIn(join(commonDir, "shallow")).match(/\S+/g));
}

/** Merges are left out: what they bring is told by the commits that made it, with their own authors. */
export async function commitIds(repository: Repository, selection: readonly string[]): Promise<string[]> {
  const listed = await repository.git.run(["rev-list", "--no-merges", "--date-order", ...selection, "--"]);
  return listed.split("\n").filter(Boolean);
}
