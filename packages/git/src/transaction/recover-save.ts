import { copyFileSync, existsSync, readdirSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { sha256 } from "@fieldwork/core";
import { aliasesAmong } from "../checkout/case-aliases.ts";
import { resetIndexEntries } from "../checkout/commit.ts";
import { type FileCopy, isDraft, writeWorkingFiles } from "../checkout/files.ts";
import { reached } from "../fault-points.ts";
import { readEach, stagedChanges, treeChanges } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { digestOnDisk, writingMark } from "./intent-files.ts";
import type { RecoveryResult, SaveIntent } from "./intent-schema.ts";

type SavedFile = SaveIntent["files"][number];

/** Finds whether the save was committed. If not, `undo` takes it back, and keeps the edits that were made since. */
export async function recoverSave(
  repository: Repository,
  head: string | undefined,
  { files, staging }: SaveIntent,
  undo: boolean,
): Promise<RecoveryResult> {
  const now = await repository.commitOf("HEAD");
  const own = new Set([...staging, ...files.map(({ path }) => path)]);
  const changes = now ? await treeChanges(repository, head, now) : [];
  const committed = new Set(changes.flatMap(({ path }) => (own.has(path) ? path : [])));
  // Whoever made that commit, the files are whole, and the person may have built on them.
  if (committed.size > 0 && !existsSync(writingMark(repository))) return { isFinished: true };
  if (!undo) return { isFinished: false };

  const aliases = aliasesAmong(repository, own);
  const onDisk = new Map([...own].map((path) => [path, aliases.has(path) ? null : digestOnDisk(repository, path)]));
  const undoing = new Map<string, FileCopy | null>(draftsBeside(repository, own).map((path) => [path, null]));
  const [edited, left]: [string[], string[]] = [[], []];
  const byPath = new Map(files.map((file) => [file.path, file]));
  const arrived = new Set(files.flatMap(({ path, from }) => (from && onDisk.get(path) ? from : [])));

  for (const { path, from, before, after } of files) {
    const found = onDisk.get(path);
    if (found === before || arrived.has(path)) continue;
    // The file goes back to `home`, which a move may not have vacated yet.
    const home = from ?? path;
    const { before: was = null } = byPath.get(home) ?? {};
    const atHome = from && onDisk.get(from);
    const old = atHome ? resolve(repository.root, home) : keptCopy(repository, was);
    if (!found) {
      if (after !== null || committed.has(path)) continue;
      if (old) undoing.set(path, { copyOf: old });
      else left.push(path);
      continue;
    }
    const untouched = was === null ? null : old === undefined ? undefined : { copyOf: old };
    const merged = found === after ? untouched : await withoutChange(repository, path, after, old);
    const restored = merged === undefined && from && (!atHome || atHome === was) ? { copyOf: path } : merged;
    if (restored === undefined) left.push(path);
    else {
      undoing.set(path, null).set(home, restored);
      if (found !== after) edited.push(home);
    }
  }
  const theirs = await stagedByPerson(
    repository,
    now,
    files.filter(({ path, after }) => onDisk.get(path) && onDisk.get(path) !== after),
  );
  writeWorkingFiles(repository, undoing);
  reached("change.undoing");
  await resetIndexEntries(
    repository,
    staging.filter((path) => !theirs.has(path)),
  );
  return { isFinished: false, edited, left };
}

/** A power cut can leave a kept copy empty. */
function keptCopy(repository: Repository, digest: string | null): string | undefined {
  const file = digest && join(repository.intentDir, digest);
  return file && digestOnDisk(repository, file) === digest ? file : undefined;
}

/** An edited file with our change taken out of it, unless the two overlap. `old` holds it without that change. */
async function withoutChange(
  repository: Repository,
  path: string,
  after: string | null,
  old: string | undefined,
): Promise<FileCopy | undefined> {
  const written = keptCopy(repository, after);
  if (!written || !old) return undefined;
  const merged = join(repository.intentDir, `merged-${sha256(path)}`);
  copyFileSync(resolve(repository.root, path), merged);
  const { status } = await repository.git.attempt(["merge-file", "--quiet", merged, written, old]);
  return status === 0 ? { copyOf: merged } : undefined;
}

/** The edited files whose staged version is the person's own and is no longer on disk, so that a reset would lose it. */
async function stagedByPerson(
  repository: Repository,
  head: string | undefined,
  edited: readonly SavedFile[],
): Promise<Set<string>> {
  if (edited.length === 0) return new Set();
  const written = new Map(edited.map(({ path, after }) => [path, after]));
  const staged = (await stagedChanges(repository, head)).filter(({ path, after }) => after && written.has(path));
  const blobs = await readEach(repository, staged, ({ after }) => after?.id);
  const isTheirs = (path: string, digest: string): boolean =>
    digest !== written.get(path) && digest !== digestOnDisk(repository, path);
  return new Set(staged.flatMap(({ path }, at) => (isTheirs(path, sha256(blobs[at] ?? "")) ? path : [])));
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
