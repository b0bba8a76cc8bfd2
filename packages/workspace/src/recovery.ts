import { asFieldworkError, FieldworkError, messageOf, notify } from "@fieldwork/core";
import type { Lock, Repository } from "@fieldwork/git";
import { recoverAbandonedChange } from "@fieldwork/git/transaction/recover";
import type { Journal } from "@fieldwork/git/writer/journal";
import { recoverRun } from "@fieldwork/ledger/close-run";
import { runBranch } from "@fieldwork/ledger/names";

/** A command that only reads waits this long for the git of one that was killed. */
const READER_PATIENCE_MS = 500;

function failedTo(what: string, cause: unknown, hint: string): FieldworkError {
  const { code, message, context } = asFieldworkError(cause);
  return new FieldworkError(code, `Could not ${what}: ${message}`, { hint: context.hint ?? hint, cause });
}

/** Finishes or undoes the change that a dead command was making to the checkout. The caller holds its lock. */
export function recoverCheckout(repository: Repository): Promise<void> {
  return recoverAbandonedChange(repository).catch((cause) => {
    const hint = `To leave your files as they are now, delete ${repository.intentDir}`;
    throw failedTo("finish or undo a change that was cut off", cause, hint);
  });
}

/** Recovery for a command that only reads. It warns instead of failing, since an unfinished change does not harm reading. */
export function tryRecoveringCheckout(repository: Repository, lock: Lock): Promise<void> {
  return recoverAbandonedChange(repository, READER_PATIENCE_MS)
    .catch((cause) => notify(`An interrupted change cannot be finished or undone yet: ${messageOf(cause)}`))
    .finally(() => lock.release());
}

export async function recoverRuns(repository: Repository, journals: readonly Journal[]): Promise<void> {
  for (const [at, journal] of journals.entries()) {
    await recoverRun(repository, journal).catch((cause) => {
      for (const each of journals.slice(at)) each.release();
      const hint = "Its work is safe in its journal, and each command tries again. Put right what git says.";
      throw failedTo(`recover run ${journal.id}, which was cut off`, cause, hint);
    });
    const hasWork = await repository.commitOf(runBranch(journal.id));
    const outcome = hasWork
      ? `Every write that was acknowledged is kept. See \`fieldwork review ${journal.id}\`.`
      : "It had written nothing.";
    notify(`Recovered run ${journal.id}, which was interrupted. ${outcome}`);
  }
}
