import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import { namesIn } from "../disk.ts";
import { configArgs } from "../git.ts";
import type { Repository } from "../repository.ts";
import { awaitUnlocked, refLocks } from "./git-locks.ts";

/**
 * Git syncs neither refs nor loose objects unless it is told to, and on macOS its default method leaves them in the
 * drive's cache. Emptying that cache is slow, so there `batch` does it once for all the loose objects.
 */
export const DURABLE = configArgs(
  "core.fsync=committed,reference",
  `core.fsyncMethod=${process.platform === "darwin" ? "batch" : "fsync"}`,
);
const ATTEMPTS = 20;

/** With no `from` the ref must be absent, and with no `to` it is so afterwards. */
export interface RefMove {
  ref: string;
  from?: string;
  to?: string;
}

export const deletionsOf = (refs: Map<string, string>): RefMove[] => [...refs].map(([ref, from]) => ({ ref, from }));

function commandFor({ ref, from, to }: RefMove): string {
  if (from) return to ? `update ${ref} ${to} ${from}` : `delete ${ref} ${from}`;
  return to ? `create ${ref} ${to}` : `verify ${ref}`;
}

/** Moves all of these refs or none, waiting out git's locks on them. Resolves to git's reason if it moved none. */
export async function updateRefs(repository: Repository, moves: readonly RefMove[]): Promise<string | undefined> {
  if (moves.length === 0) return undefined;
  const input = moves.map((move) => `${commandFor(move)}\n`).join("");
  const locks = refLocks(
    repository,
    moves.map(({ ref }) => ref),
    moves.some(({ from, to }) => from && !to),
  );
  const args = [...DURABLE, "update-ref", "-m", "fieldwork", "--stdin"];
  for (let attempt = 1; ; attempt++) {
    await awaitUnlocked(repository, locks);
    const { status, stderr } = await repository.git.attempt(args, { input, detached: true });
    if (status === 0) return undefined;
    const wasLocked = /\.lock|packed-refs\.new|cannot lock references/.test(stderr);
    if (!wasLocked || attempt === ATTEMPTS) return stderr.trim();
  }
}

/** Moves all of these refs, or none if one of them is no longer where it was. */
export async function moveRefs(repository: Repository, moves: readonly RefMove[]): Promise<void> {
  const refusal = await updateRefs(
    repository,
    moves.filter(({ from, to }) => from !== to),
  );
  if (refusal === undefined) return;
  throw new FieldworkError("CONFLICT", `Git could not move a branch: ${refusal}`, {
    hint: "Repeat this command. If it fails again, run `fieldwork doctor`.",
  });
}

/** The refs below a prefix, by the rest of their names. */
export async function refsUnder(repository: Repository, prefix: string): Promise<Map<string, string>> {
  return new Map([...(await repository.refs(`${prefix}/`))].map(([ref, id]) => [ref.slice(prefix.length + 1), id]));
}

/** Git detaches HEAD during a rebase or a bisection, and notes in these files which branch it will return to. */
const RETURNS_TO = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];

/** The branches that some worktree is on. */
export async function checkedOutBranches(repository: Repository): Promise<Set<string>> {
  const listed = await repository.git.fields(["worktree", "list", "--porcelain", "-z"]);
  const linked = join(repository.commonDir, "worktrees");
  const gitDirs = [repository.commonDir, ...namesIn(linked).map((n) => join(linked, n))];
  const names = [
    ...listed.flatMap((line) => /^branch (.*)/.exec(line)?.[1] ?? []),
    ...gitDirs
      .flatMap((folder) => RETURNS_TO.map((file) => join(folder, file)))
      .flatMap((file) => (existsSync(file) ? readFileSync(file, "utf8").trim() : [])),
  ];
  return new Set(names.map((name) => name.replace(/^refs\/heads\//, "")));
}

/** The commits that `tips` contain and `without` do not, newest first. Ids that this clone lacks are passed over. */
export async function commitsOnlyIn(
  repository: Repository,
  tips: Iterable<string>,
  without: Iterable<string>,
): Promise<string[]> {
  const wanted = [...tips];
  if (wanted.length === 0) return [];
  const input = `${[...wanted, ...[...without].map((id) => `^${id}`)].join("\n")}\n`;
  return (await repository.git.run(["rev-list", "--ignore-missing", "--stdin"], { input })).split("\n").filter(Boolean);
}

/** The files that are replaced whenever a ref of this checkout moves. None where each ref is a file of its own. */
export function reftablesOf({ gitDir, commonDir }: Repository): string[] {
  return [...new Set([gitDir, commonDir])].map((folder) => join(folder, "reftable/tables.list")).filter(existsSync);
}
