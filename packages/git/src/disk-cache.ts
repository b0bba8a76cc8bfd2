import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { replaceFile } from "./disk.ts";
import type { Repository } from "./repository.ts";

/** A JSON file under the git directory that caches an answer which is slow to work out from git. */
export class DiskCache<T> {
  readonly #file: string;

  constructor(
    { localDir, prefix }: Repository,
    name: string,
    private readonly schema: z.ZodMiniType<T>,
  ) {
    this.#file = join(localDir, `${name}-${encodeURIComponent(prefix)}.json`);
  }

  /** Nothing, if the file is missing or damaged. */
  read(): T | undefined {
    try {
      return z.safeParse(this.schema, JSON.parse(readFileSync(this.#file, "utf8"))).data;
    } catch {
      return undefined;
    }
  }

  writtenAt(): number | undefined {
    return statSync(this.#file, { throwIfNoEntry: false })?.mtimeMs;
  }

  write(value: T): void {
    try {
      replaceFile(this.#file, JSON.stringify(value));
    } catch {
      // A git directory that cannot be written costs only time.
    }
  }
}
