import { asFieldworkError, FieldworkError } from "@fieldwork/core/errors";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { readObjects } from "@fieldwork/store/git/objects";
import type { Repository } from "@fieldwork/store/git/repository";
import { runRecordPath } from "../run/names.ts";
import { type RunRecord, readRunRecord, runRecordFrom } from "../run/record.ts";
import { parseAll } from "./parsed.ts";

function attempt<T>(read: () => T): T | FieldworkError {
  try {
    return read();
  } catch (error) {
    return asFieldworkError(error);
  }
}

/**
 * Each run's record in that commit, or what is wrong with it. A run of another workspace in this repository has its
 * record elsewhere, and gets nothing.
 */
export async function recordsAt(
  repository: Repository,
  runs: readonly { id: string; tip: string }[],
): Promise<(RunRecord | FieldworkError | undefined)[]> {
  const contents = await readObjects(
    repository,
    runs.map(({ id, tip }) => `${tip}:${repository.toGit(runRecordPath(id))}`),
  );
  const files = runs.map(({ id }, at) => [id, contents[at] ?? Buffer.alloc(0)] as const);
  const parsed = parseAll(repository, "run-records", files, (_, content) => {
    const keys = attempt(() => readFrontMatter(content.toString())?.data);
    return keys instanceof FieldworkError ? undefined : keys;
  });
  return files.map(([id, content], at) => {
    const keys = parsed[at];
    return contents[at] && attempt(() => (keys ? runRecordFrom(id, keys) : readRunRecord(id, content)));
  });
}
