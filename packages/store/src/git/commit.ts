import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core/errors";
import { reached } from "../steps.ts";
import { checkoutStatus } from "./checkout.ts";
import { type GitOptions, type GitResult, gitFailure } from "./git.ts";
import { stagedChanges, type TreeChange } from "./objects.ts";
import { reftablesOf } from "./reftable.ts";
import type { Repository } from "./repository.ts";

export interface Identity {
  name: string;
  email: string;
}

/** Stands for a person whom git does not know. */
export const UNKNOWN: Identity = { name: "Unknown", email: "unknown@fieldwork.invalid" };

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

/** What git is half way through, if anything, that a commit of ours would disturb. */
export function operationUnderWay(repository: Repository): string | undefined {
  // A reftable holds two of these as refs, where they are otherwise files.
  const inTable = (marker: string): boolean =>
    /^(?:CHERRY|REVERT)/.test(marker) && reftablesOf(repository).length > 0 && repository.git.hasRefSync(marker);
  const [, operation] =
    Object.entries(OPERATIONS).find(([marker]) => existsSync(join(repository.gitDir, marker)) || inTable(marker)) ?? [];
  return operation;
}

export function requireSettled(repository: Repository): void {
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

function stage(repository: Repository, paths: readonly string[], env?: NodeJS.ProcessEnv): Promise<void> {
  const input = paths.map((path) => `${repository.toGit(path)}\0`).join("");
  return runOnIndex(repository, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
    input,
    env,
    detached: true,
  });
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
  const stranger = ["-c", `user.name=${UNKNOWN.name}`, "-c", `user.email=${UNKNOWN.email}`];
  const args = [...(identity ? [] : stranger), "commit-tree", "--no-gpg-sign", ...(head ? ["-p", head] : []), tree];
  return repository.git.run(args, { input: `${message}\n${SNAPSHOT_TRAILER}: uncommitted\n` });
}

/**
 * Commits exactly these paths on the current branch with `git commit --only`, so that hooks and signing apply, other
 * staged work stays staged, and git's own lock keeps anybody else from committing in between.
 */
export async function commitPaths(
  repository: Repository,
  head: string | undefined,
  paths: readonly string[],
  message: string,
): Promise<string | undefined> {
  await stage(repository, paths);
  reached("change.staged");
  const staged = await stagedChanges(repository, head);
  const wanted = new Set(paths);
  const changed = staged.flatMap(({ path }) => (wanted.has(path) ? path : []));
  if (changed.length === 0) return undefined;
  const input = (await pathspecsFor(repository, changed)).join("\0");
  const args = [
    "commit",
    "--quiet",
    "--only",
    "--cleanup=whitespace",
    "--pathspec-from-file=-",
    "--pathspec-file-nul",
    "-m",
    message,
  ];
  const result = await attemptOnIndex(repository, args, { input });
  reached("change.committed");
  if (result.status === 0) return repository.commitOf("HEAD");
  await followHead(repository, changed);
  throw gitFailure(args, result);
}

const MANY_PATHS = 200;

/** Git matches every pathspec against every file, so many paths are named as their folders less the other changes there. */
async function pathspecsFor(repository: Repository, paths: readonly string[]): Promise<string[]> {
  if (paths.length <= MANY_PATHS) return repository.pathspecs(paths);
  const folders = [...new Set(paths.map((path) => /^(?:\.\.\/)*[^/]*/.exec(path)?.[0] ?? path))];
  const wanted = new Set(paths);
  const others = (await checkoutStatus(repository, folders)).dirty.filter((path) => !wanted.has(path));
  return [...repository.pathspecs(folders), ...others.map((path) => `:(exclude,literal)${repository.toGit(path)}`)];
}

/** Makes the user's index agree with `HEAD` on these paths, and leaves the rest of it alone. */
export async function followHead(repository: Repository, paths: readonly string[]): Promise<void> {
  const wanted = new Set(paths);
  const changes = (await stagedChanges(repository, await repository.commitOf("HEAD"))).filter(({ path }) =>
    wanted.has(path),
  );
  if (changes.length === 0) return;
  const line = ({ path, before, after }: TreeChange): string =>
    `${before ? `${before.mode} ${before.id}` : `0 ${after?.id}`}\t${repository.toGit(path)}\0`;
  await runOnIndex(repository, ["update-index", "-z", "--index-info"], {
    input: changes.map(line).join(""),
    detached: true,
  });
  // The new entries have no timestamps yet, and until they do every status reads those files again.
  await repository.git.attempt(["update-index", "-q", "--refresh"], { detached: true });
}
