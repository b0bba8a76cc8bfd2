import { existsSync, readdirSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { reached } from "../steps.ts";
import { type Copy, isDraft, writeWorkingFiles } from "./checkout.ts";
import { followHead } from "./commit.ts";
import { treeChanges } from "./objects.ts";
import type { Repository } from "./repository.ts";
import { digestOnDisk, type Save } from "./save.ts";

/** Whether the save was committed. If not, `undo` puts back each of its files that nobody has edited since. */
export async function settleSave(
  repository: Repository,
  head: string | undefined,
  { files, staging }: Save,
  undo: boolean,
): Promise<boolean> {
  const now = await repository.commitOf("HEAD");
  const own = new Set([...staging, ...files.map(({ path }) => path)]);
  if (now && (await treeChanges(repository, head, now)).some(({ path }) => own.has(path))) return true;
  if (!undo) return false;

  const edited = new Set<string>();
  const undoing = new Map<string, Copy | null>(draftsBeside(repository, own).map((path) => [path, null]));
  for (const { path, before, after } of files) {
    const onDisk = digestOnDisk(repository, path);
    if (onDisk === before) continue;
    const old = before === null ? null : { copyOf: join(repository.intentDir, before) };
    // A power cut can leave the kept copy empty.
    if (onDisk === after && (!old || digestOnDisk(repository, old.copyOf) === before)) undoing.set(path, old);
    else edited.add(path);
  }
  // A new file may now be the only copy of a note that was moved, or what an edited one refers to.
  if (edited.size > 0) for (const { path, before } of files) if (before === null) undoing.delete(path);
  writeWorkingFiles(repository, undoing);
  reached("change.undoing");
  await followHead(
    repository,
    staging.filter((path) => !edited.has(path)),
  );
  return false;
}

function draftsBeside({ root }: Repository, paths: Iterable<string>): string[] {
  return [...new Set([...paths].map((path) => posix.dirname(path)))]
    .filter((folder) => existsSync(join(resolve(root, folder), "/")))
    .flatMap((folder) =>
      readdirSync(resolve(root, folder))
        .filter(isDraft)
        .map((name) => posix.join(folder, name)),
    );
}
