// Limits of recovery: a killed change shows in `git status` until the next command. Files that a person takes
// unchanged from a run after its accept was killed, as with `git merge --squash`, are undone with it. An accept that
// is undone keeps its first commit, of the uncommitted notes that the run read.
import { mkdirSync } from "node:fs";
import { asFieldworkError, FieldworkError } from "@fieldwork/core";
import { replaceFile } from "../disk.ts";
import { reached } from "../fault-points.ts";
import { GitKilled } from "../git.ts";
import { awaitUnlocked, checkoutLocks } from "../refs/git-locks.ts";
import type { Repository } from "../repository.ts";
import { dropIntent, intentFile } from "./intent-files.ts";
import type { Intent } from "./intent-schema.ts";

/** Whether a failure may have left the work half done. A deliberate refusal, such as a hook's, does not. */
export function isCutShort(repository: Repository, error: unknown): boolean {
  return error instanceof GitKilled || !(error instanceof FieldworkError) || repository.isDiskFull();
}

/**
 * Changes the checkout wholly or not at all. The intent is written down first, so that recovery can finish the change
 * if its commit was made, and undo it if not. The caller holds the checkout's lock. `declare` may keep files in the
 * intent's folder. `work` resolves to its commit. What git refuses to commit stays on disk, unless `undoesRefusal`.
 */
export async function withIntent(
  repository: Repository,
  usesGit: boolean,
  declare: () => Omit<Intent, "prefix">,
  work: () => Promise<string | undefined>,
  undoesRefusal = false,
): Promise<string | undefined> {
  if (usesGit) await awaitUnlocked(repository, checkoutLocks(repository));
  const file = intentFile(repository);
  dropIntent(repository);
  mkdirSync(repository.intentDir, { recursive: true });
  replaceFile(file, JSON.stringify({ ...declare(), prefix: repository.prefix }));
  repository.hasWritten = true;
  reached("change.declared");
  try {
    const commit = await work();
    dropIntent(repository);
    return commit;
  } catch (cause) {
    const undoes = undoesRefusal || isCutShort(repository, cause);
    const { code, message, context } = asFieldworkError(cause);
    const { recoverIntent } = await import("./recover.ts");
    const { isFinished } = await recoverIntent(repository, undoes).catch(() => {
      const hint = "The next Fieldwork command finishes this change or undoes it.";
      throw new FieldworkError(code, message, { ...context, hint, cause });
    });
    if (isFinished) return repository.commitOf("HEAD");
    throw undoes ? new FieldworkError(code, `${message}\nNothing was changed.`, { ...context, cause }) : cause;
  }
}
