import { FieldworkError } from "@fieldwork/core";
import { configArgs, gitFailure } from "../git.ts";
import { type Blob, type TreeChange, treeChanges } from "../objects.ts";
import type { Repository } from "../repository.ts";

/** A generated record keeps its folder even if the notes around it moved. */
export const NO_DIRECTORY_RENAMES = configArgs("merge.directoryRenames=false");

/** A file that both sides changed. A side that lacks it has no blob. */
export interface MergeConflict {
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
): Promise<{ tree: string; conflicts: MergeConflict[] }> {
  const args = [...NO_DIRECTORY_RENAMES, "merge-tree", "--write-tree", "--no-messages", "-z", mine, theirs];
  const result = await repository.git.attempt(args);
  const [tree = "", ...entries] = result.stdout.split("\0");
  if (result.status === 129)
    throw new FieldworkError("GIT_FAILED", "This git cannot preview a merge.", { hint: "Install git 2.38 or later." });
  if (result.status > 1 || tree === "") throw gitFailure(args, result);
  const conflicts = new Map<string, MergeConflict>();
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

export async function changesOfMerge(repository: Repository, head: string, commit: string): Promise<TreeChange[]> {
  return treeChanges(repository, head, (await previewMerge(repository, head, commit)).tree);
}
