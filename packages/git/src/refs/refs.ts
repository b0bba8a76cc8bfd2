import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { namesIn } from "../disk.ts";
import type { Repository } from "../repository.ts";
import { type RefMove, updateRefs } from "./update-refs.ts";

export type { RefMove };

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
