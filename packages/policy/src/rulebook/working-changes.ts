import { type TreeChange, treeChanges } from "@fieldwork/git";
import { treeWith } from "@fieldwork/git/checkout/commit";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** The uncommitted changes of these files, as git would commit them. */
export async function workingChanges(
  { repository, store }: Workspace,
  paths: readonly string[],
): Promise<TreeChange[]> {
  const { head } = store.status;
  return paths.length > 0 ? treeChanges(repository, head, await treeWith(repository, head, paths), paths) : [];
}
