import { existsSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { attemptOnIndex, followHead, withScratchIndex } from "./commit.ts";
import { gitFailure } from "./git.ts";
import { type Blob, stagedChanges, treeChanges } from "./objects.ts";
import type { Repository } from "./repository.ts";

/** A file that both sides changed. A side that lacks it has no blob. */
export interface Conflict {
  path: string;
  base?: Blob;
  mine?: Blob;
  theirs?: Blob;
}

/** What merging `theirs` into `mine` would give, worked out away from the checkout. */
export async function previewMerge(
  repository: Repository,
  mine: string,
  theirs: string,
): Promise<{ tree: string; conflicts: Conflict[] }> {
  // A generated record keeps its folder even if the notes around it moved.
  const args = [
    "-c",
    "merge.directoryRenames=false",
    "merge-tree",
    "--write-tree",
    "--no-messages",
    "-z",
    mine,
    theirs,
  ];
  const result = await repository.git.attempt(args);
  const [tree = "", ...entries] = result.stdout.split("\0");
  if (result.status === 129)
    throw new FieldworkError("GIT_FAILED", "This git cannot preview a merge.", { hint: "Install git 2.38 or later." });
  if (result.status > 1 || tree === "") throw gitFailure(args, result);
  const conflicts = new Map<string, Conflict>();
  for (const entry of entries) {
    const [, mode, id, stage, file] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    if (!mode || !id || !file) continue;
    const path = repository.fromGit(file);
    conflicts.set(path, {
      ...conflicts.get(path),
      path,
      [stage === "1" ? "base" : stage === "2" ? "mine" : "theirs"]: { mode, id },
    });
  }
  return { tree, conflicts: [...conflicts.values()] };
}

/**
 * `git merge --no-ff` into the current branch, with its hooks and signing. Git will not merge while anything is
 * staged, so it then works on a scratch index, to which staged work looks like any other edit.
 */
export async function mergeIntoCheckout(
  repository: Repository,
  head: string,
  commit: string,
  message: string,
): Promise<string> {
  const merge = async (env?: NodeJS.ProcessEnv): Promise<void> => {
    const options = [
      "--no-ff",
      "--commit",
      "--no-squash",
      "--no-edit",
      "--no-log",
      "--no-autostash",
      "--no-overwrite-ignore",
      "--quiet",
    ];
    const args = ["-c", "merge.directoryRenames=false", "merge", ...options, "-m", message, commit];
    const result = await attemptOnIndex(repository, args, { env });
    if (result.status === 0) return;
    const begun = existsSync(join(repository.gitDir, "MERGE_HEAD"));
    if (begun) await repository.git.run(["merge", "--abort"], { env });
    const said = `${result.stdout}${result.stderr}`.replace(/^Not committing merge.*$/m, "").trim();
    if (/would be overwritten/.test(said)) throw new FieldworkError("CONFLICT", `Git would not merge:\n${said}`);
    throw begun
      ? new FieldworkError(
          "VALIDATION_ERROR",
          `The merge was undone, because git could not commit it:\n${said || "A hook refused, and gave no reason."}`,
        )
      : gitFailure(args, result);
  };
  const staged = new Set((await stagedChanges(repository, head)).map(({ path }) => path));
  if (staged.size === 0) await merge();
  else {
    const changed = (await treeChanges(repository, head, (await previewMerge(repository, head, commit)).tree)).map(
      ({ path }) => path,
    );
    const file = changed.find((path) => staged.has(path));
    if (file)
      throw new FieldworkError("CONFLICT", `Your staged change to ${file} would be overwritten.`, {
        file,
        hint: "Commit or unstage it first.",
      });
    await withScratchIndex(repository, head, merge);
    await followHead(repository, changed);
  }
  return (await repository.commitOf("HEAD")) ?? head;
}
