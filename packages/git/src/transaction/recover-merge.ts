import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { resetIndexEntries, runOnIndex, treeWith } from "../checkout/commit.ts";
import { writeWorkingFiles } from "../checkout/files.ts";
import { reached } from "../fault-points.ts";
import { changesOfMerge } from "../history/merge-preview.ts";
import { appendOnce } from "../ledger/ledger.ts";
import { readObjects, stagedChanges, type TreeChange, treeChanges } from "../objects.ts";
import type { Repository } from "../repository.ts";
import type { MergeIntent } from "./intent-schema.ts";

/** A write that is cut short ends where a block of the disk does. */
const BLOCK_BYTES = 512;

/** Whether git is half way through this merge, and not through one that the person began, even of the same commit. */
export function isMergeUnderWay({ gitDir }: Repository, { commit, subject }: MergeIntent): boolean {
  const [merging, message] = ["MERGE_HEAD", "MERGE_MSG"]
    .map((name) => join(gitDir, name))
    .map((file) => (existsSync(file) ? readFileSync(file, "utf8").trim() : undefined));
  return merging !== undefined && commit.startsWith(merging) && (!message || message.includes(subject));
}

/**
 * Whether the merge was committed, in which case the index and the ledger catch up with it. If not, `undo` takes back
 * what git had written of it after the time `since`.
 */
export async function recoverMerge(
  repository: Repository,
  head: string,
  merge: MergeIntent,
  undo: boolean,
  since: number,
): Promise<boolean> {
  const { commit, into, record } = merge;
  // The person may have switched branches since, even to the one that was being merged.
  const [now, tip] = await Promise.all([repository.commitOf("HEAD"), repository.commitOf(into)]);
  const isMerged = tip !== undefined && tip !== head && (await repository.isAncestor(commit, tip));
  if (!now || !(isMerged || undo)) return false;
  if (isMergeUnderWay(repository, merge)) await repository.git.run(["merge", "--quit"]);
  const changes = await changesOfMerge(repository, head, commit);
  if (isMerged) {
    if (now === tip) await unstage(repository, now, changes, "before");
    await appendOnce(repository, record);
    return true;
  }

  const committedSince = new Set((await treeChanges(repository, head, now)).map(({ path }) => path));
  const open = changes.filter(({ path }) => !committedSince.has(path));
  const written = await writtenByGit(repository, now, open, since);
  await unstage(repository, now, open, "after");
  reached("change.undoing");
  writeWorkingFiles(repository, new Map(written.flatMap(({ path, before }) => (before ? [] : [[path, null]]))));
  const input = written.flatMap(({ path, before }) => (before ? `${repository.toGit(path)}\0` : [])).join("");
  if (input) await runOnIndex(repository, ["checkout-index", "--force", "--index", "-z", "--stdin"], { input });
  return false;
}

/** Brings the index back to `head` where it holds that side of a change, and not something of the person's. */
async function unstage(
  repository: Repository,
  head: string,
  changes: readonly TreeChange[],
  side: "before" | "after",
): Promise<void> {
  const stale = new Map(changes.map((change) => [change.path, change[side]?.id]));
  const staged = await stagedChanges(repository, head);
  await resetIndexEntries(
    repository,
    staged.flatMap(({ path, after }) => (stale.has(path) && stale.get(path) === after?.id ? path : [])),
  );
}

/** Git removes a file and then writes it anew, so it leaves the new version, the start of it, or nothing. */
async function writtenByGit(
  repository: Repository,
  head: string,
  changes: readonly TreeChange[],
  since: number,
): Promise<TreeChange[]> {
  const tree = await treeWith(
    repository,
    head,
    changes.map(({ path }) => path),
  );
  const onDisk = new Map((await treeChanges(repository, head, tree)).map(({ path, after }) => [path, after]));
  const written: TreeChange[] = [];
  for (const change of changes.filter(({ path }) => onDisk.has(path))) {
    const blob = onDisk.get(change.path);
    const file = resolve(repository.root, change.path);
    if (blob && lstatSync(file).ctimeMs < since) continue;
    if (!blob || blob.id === change.after?.id || (await isStartOf(repository, file, change))) written.push(change);
  }
  return written;
}

async function isStartOf(repository: Repository, file: string, { after }: TreeChange): Promise<boolean> {
  if (!after || lstatSync(file).size % BLOCK_BYTES !== 0) return false;
  const [start, [whole]] = [readFileSync(file), await readObjects(repository, [after.id])];
  return whole?.subarray(0, start.length).equals(start) === true;
}
