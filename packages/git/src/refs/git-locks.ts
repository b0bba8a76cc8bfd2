import { existsSync, readFileSync, rmSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, notify } from "@fieldwork/core";
import { commandIn } from "../git.ts";
import { withLock } from "../lock.ts";
import type { Repository } from "../repository.ts";
import { type GitProcess, gitProcesses } from "./git-processes.ts";

export const PATIENCE_MS = 10_000;
export const POLL_MS = 50;
/**
 * How old a ref's lock must be to count as stale. Its holder may be missing from the process list, like a library in an
 * editor or a git in another container, but those lock a ref only for a moment.
 */
const UNSEEN_REF_MS = 2000;
/** The same for the index's lock, which such a holder keeps for as long as a checkout takes. */
const UNSEEN_INDEX_MS = 600_000;
/** A command of ours takes its locks this soon after it has declared its change. */
const OURS_WITHIN_MS = 60_000;
/** The age at which a lock from that window counts as stale. An editor's library may have taken it to write the index. */
const UNSEEN_WRITE_MS = 250;

/** Git commands that take no lock but live long, behind a pager or as daemons. */
const LOCKLESS = /^(?:blame|cat-file|grep|log|show|credential-cache--daemon|fsmonitor--daemon)$/;

/** The files that keep git from moving these refs. Deleting a ref rewrites the packed ones too. */
export function refLocks({ commonDir }: Repository, refs: readonly string[], deleting = false): string[] {
  if (existsSync(join(commonDir, "reftable"))) return [join(commonDir, "reftable/tables.list.lock")];
  const packed = deleting ? ["packed-refs.lock", "packed-refs.new"] : [];
  return [...refs.map((ref) => `${ref}.lock`), ...packed].map((name) => join(commonDir, name));
}

/** The files that keep git from committing or merging in this checkout. */
export function checkoutLocks(repository: Repository): string[] {
  const { gitDir } = repository;
  const branch = /^ref: (.*)/.exec(readFileSync(join(gitDir, "HEAD"), "utf8"))?.slice(1) ?? [];
  const own = ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE", "reftable/tables.list"];
  return [...own.map((name) => join(gitDir, `${name}.lock`)), ...refLocks(repository, branch)];
}

export interface LockWaitOptions {
  /** When a command of ours, since dead, began to change the checkout. */
  diedAfter?: number;
  patienceMs?: number;
}

/**
 * Waits until none of these locks is left, and removes those whose holder has died. A lock names no holder, and git
 * does not keep it open. But its holder was running when it was seen, so it is dead once every git of that time is.
 */
export async function awaitUnlocked(
  repository: Repository,
  locks: readonly string[],
  { diedAfter, patienceMs = PATIENCE_MS }: LockWaitOptions = {},
): Promise<void> {
  const deadline = Date.now() + patienceMs;
  for (const file of locks) {
    let seen: { stamp: string; holders: number[] } | undefined;
    for (let stat = statOf(file); stat; stat = statOf(file)) {
      if (mayBeStale(file, stat, diedAfter)) {
        const stamp = stampOf(stat);
        const alive = (await gitProcesses(repository, stat.uid))
          .filter((each) => mayHold(each, file))
          .map(({ pid }) => pid);
        seen = { stamp, holders: seen?.stamp === stamp ? seen.holders.filter((pid) => alive.includes(pid)) : alive };
        if (seen.holders.length === 0) {
          await remove(repository, file, stamp);
          continue;
        }
      }
      if (Date.now() > deadline) throw stillLocked(file, seen?.holders[0]);
      await sleep(POLL_MS);
    }
  }
}

const statOf = (file: string): Stats | undefined =>
  existsSync(file) ? statSync(file, { throwIfNoEntry: false }) : undefined;
const stampOf = ({ ino, ctimeMs }: Stats): string => `${ino} ${ctimeMs}`;

function mayBeStale(file: string, { mtimeMs, size }: Stats, diedAfter: number | undefined): boolean {
  const age = Date.now() - mtimeMs;
  const isIndex = basename(file) === "index.lock";
  if (diedAfter !== undefined && mtimeMs >= diedAfter && mtimeMs < diedAfter + OURS_WITHIN_MS)
    return age > UNSEEN_WRITE_MS && !(isIndex && size > 0 && hasOpenedEditor(dirname(file), mtimeMs));
  // A lock that holds a whole index is a commit's, which waits for its editor for any length of time.
  return isIndex ? size === 0 && age > UNSEEN_INDEX_MS : age > UNSEEN_REF_MS;
}

/** Git puts comments in a commit's message only for an editor, and our commits open none. */
function hasOpenedEditor(gitDir: string, since: number): boolean {
  const file = join(gitDir, "COMMIT_EDITMSG");
  return (statOf(file)?.mtimeMs ?? 0) >= since && /^[#;]/m.test(readFileSync(file, "utf8"));
}

/** An importer of ours lives as long as its run, and locks only the staging refs of that run. */
function mayHold({ args }: GitProcess, file: string): boolean {
  const owner = args.flatMap((arg) => /^fieldwork\.owner=(.*)/.exec(arg)?.[1] ?? [])[0];
  return owner ? file.includes(`/staging/${owner}/`) : !LOCKLESS.test(commandIn(args) ?? "");
}

/** Removers take turns. Otherwise a second one could delete the fresh lock of a git that the first has just started. */
function remove({ sharedDir }: Repository, file: string, stamp: string): Promise<void> {
  return withLock(join(sharedDir, "unlocking.owner"), async () => {
    const stat = statOf(file);
    if (!stat || stampOf(stat) !== stamp) return;
    rmSync(file, { force: true });
    notify(`Removed ${file}, which an interrupted git had left.`);
  });
}

function stillLocked(file: string, holder: number | undefined): FieldworkError {
  return new FieldworkError("CONFLICT", `Another git process has locked ${file}`, {
    hint: holder
      ? `It may be process ${holder}. Let it finish, then repeat this command.`
      : "If no git command or commit editor is open, delete that file. Then repeat this command.",
  });
}
