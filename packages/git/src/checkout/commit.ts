import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, inert } from "@fieldwork/core";
import { reached } from "../fault-points.ts";
import { type GitOptions, type GitResult, gitFailure } from "../git.ts";
import { stagedChanges, type TreeChange } from "../objects.ts";
import { reftablesOf } from "../refs/refs.ts";
import type { Repository } from "../repository.ts";
import { aliasesAmong, caseTwins } from "./case-aliases.ts";

export interface Identity {
  name: string;
  email: string;
}

/** The author used when git has no `user.name` or `user.email`. */
export const UNKNOWN_IDENTITY: Identity = { name: "Unknown", email: "unknown@fieldwork.invalid" };

/** The person that git would commit as, if it knows one. */
export async function findIdentity(repository: Repository): Promise<Identity | undefined> {
  const [author, committer] = await Promise.all(
    ["AUTHOR", "COMMITTER"].map((role) => repository.git.attempt(["var", `GIT_${role}_IDENT`])),
  );
  const [, name, email] = /^(.*) <(.*)> /.exec(author?.stdout ?? "") ?? [];
  return name && email !== undefined && committer?.status === 0 ? { name, email } : undefined;
}

export async function requireIdentity(repository: Repository): Promise<Identity> {
  const identity = await findIdentity(repository);
  if (identity) return identity;
  throw new FieldworkError("USAGE", "Git does not know who you are, so nothing can be committed in your name.", {
    hint: 'Run `git config user.name "Your Name"` and `git config user.email you@example.com`, then repeat this command.',
  });
}

const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

/** The merge, rebase, cherry-pick or revert in progress, if any. A commit of ours would disturb it. */
export function operationUnderWay(repository: Repository): string | undefined {
  // A reftable holds two of these as refs, where they are otherwise files.
  const inTable = (marker: string): boolean =>
    /^(?:CHERRY|REVERT)/.test(marker) && reftablesOf(repository).length > 0 && repository.git.hasRefSync(marker);
  const [, operation] =
    Object.entries(OPERATIONS).find(([marker]) => existsSync(join(repository.gitDir, marker)) || inTable(marker)) ?? [];
  return operation;
}

export function requireNoOperationUnderWay(repository: Repository): void {
  const operation = operationUnderWay(repository);
  if (!operation) return;
  throw new FieldworkError("CONFLICT", `A git ${operation} is in progress.`, {
    hint: `Finish it, or run \`git ${operation} --abort\`, then repeat this command.`,
  });
}

/** Runs a command that takes the index's lock, which an editor's git integration holds for a moment now and then. */
export async function attemptOnIndex(
  repository: Repository,
  args: readonly string[],
  options?: GitOptions,
): Promise<GitResult> {
  for (let pause = 20; ; pause *= 2) {
    const result = await repository.git.attempt(args, options);
    if (result.status === 0 || pause > 2000 || !result.stderr.includes("index.lock")) return result;
    await sleep(pause);
  }
}

export async function runOnIndex(repository: Repository, args: readonly string[], options?: GitOptions): Promise<void> {
  const result = await attemptOnIndex(repository, args, options);
  if (result.status !== 0) throw gitFailure(args, result);
}

/**
 * Runs `work` with an index of its own that holds exactly `head`. It starts as a copy of the user's, whose
 * timestamps spare git from reading every file again.
 */
export async function withScratchIndex<T>(
  repository: Repository,
  head: string | undefined,
  work: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const file = join(repository.localDir, `scratch-${randomUUID()}`);
  const own = join(repository.gitDir, "index");
  const env = { GIT_INDEX_FILE: file };
  mkdirSync(repository.localDir, { recursive: true });
  try {
    // Git reads again any file that is as new as its index, since an edit in that second may not show. So the time is kept.
    if (head && existsSync(own)) cpSync(own, file, { preserveTimestamps: true });
    await repository.git.run(["read-tree", ...(head ? ["--reset", "-i", head] : ["--empty"])], { env });
    return await work(env);
  } finally {
    rmSync(file, { force: true });
  }
}

async function stage(repository: Repository, paths: readonly string[], env?: NodeJS.ProcessEnv): Promise<void> {
  const update = (some: readonly string[], ...options: string[]): Promise<void> => {
    const input = some.map((path) => `${repository.toGit(path)}\0`).join("");
    return runOnIndex(repository, ["update-index", ...options, "-z", "--stdin"], { input, env, detached: true });
  };
  const aliases = aliasesAmong(repository, paths);
  if (aliases.size > 0) await update([...aliases.keys()], "--force-remove");
  await update(
    paths.filter((path) => !aliases.has(path)),
    "--add",
    "--remove",
    "--replace",
  );
}

/** The tree of `head` with these paths as they are on disk, after git's own line-ending filters. */
export function treeWith(repository: Repository, head: string | undefined, paths: readonly string[]): Promise<string> {
  return withScratchIndex(repository, head, async (env) => {
    await stage(repository, paths, env);
    return repository.git.run(["write-tree"], { env });
  });
}

/** Marks a commit of files that their owner has not committed, so that it is never published unasked. */
export const SNAPSHOT_TRAILER = "Snapshot";

/** Commits these paths as they are on disk onto no branch, leaving the user's index alone. */
export async function snapshot(
  repository: Repository,
  head: string | undefined,
  paths: readonly string[],
  message: string,
): Promise<string | undefined> {
  const [tree, identity] = await Promise.all([treeWith(repository, head, paths), findIdentity(repository)]);
  if (head && tree === (await repository.git.run(["rev-parse", `${head}^{tree}`]))) return undefined;
  const stranger = ["-c", `user.name=${UNKNOWN_IDENTITY.name}`, "-c", `user.email=${UNKNOWN_IDENTITY.email}`];
  const args = [...(identity ? [] : stranger), "commit-tree", "--no-gpg-sign", ...(head ? ["-p", head] : []), tree];
  return repository.git.run(args, { input: `${message}\n${SNAPSHOT_TRAILER}: uncommitted\n` });
}

/** Git matches every pathspec against every file, so more than this many are not given as pathspecs. */
export const MANY_PATHS = 200;

const COMMIT = ["commit", "--quiet", "--cleanup=whitespace"];

/** Commits exactly these paths on the current branch. Hooks and signing apply, and other staged work stays staged. */
export async function commitPaths(
  repository: Repository,
  head: string | undefined,
  paths: readonly string[],
  message: string,
): Promise<string | undefined> {
  await stage(repository, paths);
  reached("change.staged");
  const wanted = new Set(paths);
  const changes = (await stagedChanges(repository, head)).filter(({ path }) => wanted.has(path));
  const changed = changes.map(({ path }) => path);
  if (changed.length === 0) return undefined;
  // With `--only`, git's own lock keeps anybody else from committing in between. But it reads each path from the disk
  // again, and where that ignores case it would find a renamed file under its old name too.
  const isOnly = changed.length <= MANY_PATHS && caseTwins(changed).length === 0;
  const only = [...COMMIT, "--only", "--pathspec-from-file=-", "--pathspec-file-nul", "-m", inert(message)];
  const result = isOnly
    ? await attemptOnIndex(repository, only, { input: repository.pathspecs(changed).join("\0") })
    : await commitFromScratchIndex(repository, changes, inert(message));
  reached("change.committed");
  // A hook may have changed what was committed.
  if (result.status !== 0 || !isOnly) await resetIndexEntries(repository, changed);
  if (result.status !== 0) {
    // When git itself refuses a commit, it says why.
    const isSilentHook = result.status === 1 && (result.stderr + result.stdout).trim() === "";
    throw gitFailure(COMMIT, isSilentHook ? { ...result, stderr: "A hook refused, and gave no reason." } : result);
  }
  return repository.commitOf("HEAD");
}

async function commitFromScratchIndex(
  repository: Repository,
  changes: TreeChange[],
  message: string,
): Promise<GitResult> {
  const head = await repository.commitOf("HEAD");
  const result = await withScratchIndex(repository, head, async (env) => {
    await setEntries(repository, changes, env);
    const isCurrent = (await repository.commitOf("HEAD")) === head;
    // Git refuses by itself if the branch moves once it has started.
    return isCurrent ? repository.git.attempt([...COMMIT, "-m", message], { env }) : undefined;
  });
  return result ?? commitFromScratchIndex(repository, changes, message);
}

/** Puts the `after` of each change in the index, without looking at the disk. */
export function setEntries(repository: Repository, changes: TreeChange[], env?: NodeJS.ProcessEnv): Promise<void> {
  const line = ({ path, before, after }: TreeChange): string =>
    `${after ? `${after.mode} ${after.id}` : `0 ${before?.id}`}\t${repository.toGit(path)}\0`;
  const input = changes.map(line).join("");
  return runOnIndex(repository, ["update-index", "-z", "--index-info"], { input, env, detached: true });
}

/** Makes the user's index agree with `HEAD` on these paths, and leaves the rest of it alone. */
export async function resetIndexEntries(repository: Repository, paths: readonly string[]): Promise<void> {
  const wanted = new Set(paths);
  const changes = (await stagedChanges(repository, await repository.commitOf("HEAD"))).filter(({ path }) =>
    wanted.has(path),
  );
  if (changes.length === 0) return;
  await setEntries(
    repository,
    changes.map(({ path, before, after }) => ({ path, before: after, after: before })),
  );
  // The new entries have no timestamps yet, and until they do every status reads those files again.
  await repository.git.attempt(["update-index", "-q", "--refresh"], { detached: true });
}
