import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, firstOf, notify } from "@fieldwork/core";
import { requireNoOperationUnderWay } from "../checkout/commit.ts";
import { textIn } from "../disk.ts";
import { commandIn } from "../git.ts";
import { awaitUnlocked, checkoutLocks, PATIENCE_MS, POLL_MS } from "../refs/git-locks.ts";
import { gitProcesses } from "../refs/git-processes.ts";
import type { Repository } from "../repository.ts";
import { dropIntent, intentFile } from "./intent-files.ts";
import { type Intent, intentSchema, type RecoveryResult } from "./intent-schema.ts";
import { isMergeUnderWay, recoverMerge } from "./recover-merge.ts";
import { recoverSave } from "./recover-save.ts";

/**
 * The id of a git that is changing the checkout. Recovery waits for it: a killed command's git may live on, and a
 * command started by a hook must not undo the commit that is running the hook.
 */
async function changingCheckout(repository: Repository): Promise<number | undefined> {
  const isChanging = (args: string[]): boolean =>
    /^(?:commit|merge|update-index|checkout-index)$/.test(commandIn(args) ?? "");
  // Where processes cannot be listed, git's locks alone tell.
  return (await gitProcesses(repository, process.getuid?.())).find(({ pid, args }) => pid !== 0 && isChanging(args))
    ?.pid;
}

/**
 * Finishes or undoes the change of a command that died, once its git has ended too. The caller holds the checkout's
 * lock.
 */
export async function recoverAbandonedChange(repository: Repository, patienceMs = PATIENCE_MS): Promise<void> {
  const deadline = Date.now() + patienceMs;
  for (let pid = await changingCheckout(repository); pid; pid = await changingCheckout(repository)) {
    if (Date.now() > deadline)
      throw new FieldworkError("CONFLICT", `Git is still changing this checkout, as process ${pid}.`, {
        hint: "Let it finish, then repeat this command.",
      });
    await sleep(POLL_MS);
  }
  const { save, merge } = readIntent(repository) ?? {};
  // In a merge or a rebase that the person has begun since, the index and the files are theirs until it ends.
  if (merge ? !isMergeUnderWay(repository, merge) : save?.staging.length) requireNoOperationUnderWay(repository);
  const settled = await recoverIntent(repository, true, patienceMs);
  // Without an intent, the command died before it had changed anything, or after it had changed everything.
  if (save || merge) notify(describeRecovery((save ?? merge)?.subject, settled));
}

function describeRecovery(subject: string | undefined, { isFinished, edited = [], left = [] }: RecoveryResult): string {
  const start = `Recovered from an interrupted command: ${subject ? `"${subject}"` : "its change"}`;
  if (isFinished) return `${start} had reached a commit, and stands.`;
  return [
    `${start} was undone. Repeat it if you still want it.`,
    ...(edited.length > 0 ? [`  Your edits since then are kept, in ${firstOf(edited)}.`] : []),
    ...(left.length > 0 ? [`  Left as you have them, since they have changed: ${firstOf(left)}.`] : []),
  ].join("\n");
}

/** Finishes the declared change if its commit was made. Otherwise it is undone, if `undo` asks for that. */
export async function recoverIntent(
  repository: Repository,
  undo: boolean,
  patienceMs?: number,
): Promise<RecoveryResult> {
  const declared = readIntent(repository);
  let settled: RecoveryResult = { isFinished: false };
  if (declared) {
    const { prefix, head, save, merge } = declared;
    const since = statSync(intentFile(repository)).mtimeMs;
    if (undo && (merge || save?.staging.length)) {
      const partial = readdirSync(repository.gitDir).filter((name) => /^next-index-\d+\.lock$/.test(name));
      const locks = [...checkoutLocks(repository), ...partial.map((name) => join(repository.gitDir, name))];
      await awaitUnlocked(repository, locks, { diedAfter: since, patienceMs });
    }
    const within = repository.within(prefix);
    if (save) settled = await recoverSave(within, head, save, undo);
    if (merge && head) settled = { isFinished: await recoverMerge(within, head, merge, undo, since) };
  }
  dropIntent(repository);
  return settled;
}

function readIntent(repository: Repository): Intent | undefined {
  // A power cut can leave a new file empty.
  return intentSchema.safeParse(JSON.parse(textIn(intentFile(repository)) || "null")).data;
}
