import { existsSync, lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { FieldworkError, firstOf, foldersAbove } from "@fieldwork/core";
import { stagedChanges } from "../objects.ts";
import type { Repository } from "../repository.ts";
import { aliasesAmong, foldCase } from "./case-aliases.ts";
import { withScratchIndex } from "./commit.ts";

/** Something of the person's that `HEAD` does not hold. `hidden` is an edit that `git status` was told not to show. */
export interface Unsaved {
  path: string;
  kind: "edited" | "staged" | "untracked" | "ignored" | "hidden" | "submodule";
}

interface IndexEntry {
  path: string;
  mode: string;
  id: string;
  isHidden: boolean;
}

/**
 * What writing or removing these files or folders would destroy, and git could not give back. That may lie at a path,
 * below it, or where it needs a folder. It asks the disk, since `git status` passes over ignored and flagged files and
 * submodules, and only the disk knows which names it takes for the same.
 */
export async function unsavedAmong(repository: Repository, paths: readonly string[]): Promise<Unsaved[]> {
  if (paths.length === 0) return [];
  const top = repository.within("");
  const wanted = new Set(paths.map((path) => repository.toGit(path).replace(/\/$/, "")));
  const above = new Set([...wanted].flatMap(foldersAbove));
  const isReached = (path: string): boolean =>
    wanted.has(path) || above.has(path) || foldersAbove(path).some((folder) => wanted.has(folder));
  const [index, staged] = await Promise.all([
    readIndex(top),
    top.commitOf("HEAD").then((head) => stagedChanges(top, head)),
  ]);

  const kinds = new Map<string, Unsaved["kind"]>();
  const tracked: IndexEntry[] = [];
  const entryOf = entryFinder(top, index);
  for (const [path, stats] of occupants(top, wanted)) {
    const entry = entryOf(path, stats);
    if (stats.isDirectory()) kinds.set(path, "submodule");
    else if (entry) tracked.push(entry);
    else kinds.set(path, "untracked");
  }
  const untracked = [...kinds].flatMap(([path, kind]) => (kind === "untracked" ? path : []));
  const [ignored, edited] = await Promise.all([
    untracked.length > 0 ? top.ignoredAmong(untracked) : [],
    editedAmong(top, tracked),
  ]);
  const onDisk = new Set(tracked.map(({ path }) => path));
  for (const path of ignored) kinds.set(path, "ignored");
  for (const { path, isHidden } of edited) kinds.set(path, isHidden ? "hidden" : "edited");
  for (const { path, after } of staged)
    if (after && (onDisk.has(path) || isReached(path)) && kinds.get(path) !== "hidden") kinds.set(path, "staged");
  // One that was never cloned is only an empty folder on disk.
  for (const { path, mode } of index) if (mode === "160000" && isReached(path)) kinds.set(path, "submodule");
  return [...kinds].map(([path, kind]) => ({ path: repository.fromGit(path), kind }));
}

/** The files, links and other repositories that lie at these paths, below them or in the place of their folders. */
function occupants({ top }: Repository, paths: Iterable<string>): Map<string, Stats> {
  const found = new Map<string, Stats>();
  const folders = new Set<string>();
  const isPlainFolder = (path: string): boolean => {
    if (folders.has(path)) return true;
    const stats = lstatSync(join(top, path), { throwIfNoEntry: false });
    if (stats?.isDirectory() && !existsSync(join(top, path, ".git"))) folders.add(path);
    else if (stats) found.set(path, stats);
    return folders.has(path);
  };
  const visit = (path: string): void => {
    if (isPlainFolder(path)) for (const name of readdirSync(join(top, path))) visit(`${path}/${name}`);
  };
  for (const path of paths) if (foldersAbove(path).every(isPlainFolder)) visit(path);
  return found;
}

async function readIndex({ git }: Repository): Promise<IndexEntry[]> {
  return (await git.fields(["ls-files", "-z", "--stage", "-v"])).map((line) => {
    const [, tag = "", mode = "", id = "", path = ""] = /^(\S) (\d+) (\w+) \d\t(.*)$/s.exec(line) ?? [];
    // Lower case marks assume-unchanged, and S skip-worktree.
    return { path, mode, id, isHidden: /[a-zS]/.test(tag) };
  });
}

/** Finds a file's entry, which on a disk that ignores case or composes accents may be spelled otherwise. */
function entryFinder(repository: Repository, index: readonly IndexEntry[]) {
  const exact = new Map(index.map((entry) => [entry.path, entry]));
  let folded: Map<string, IndexEntry> | undefined;
  return (path: string, { ino }: Stats): IndexEntry | undefined => {
    if (exact.has(path)) return exact.get(path);
    folded ??= new Map(index.map((entry) => [foldCase(entry.path), entry]));
    const alike = folded.get(foldCase(path));
    const file = alike && join(repository.top, alike.path);
    if (!file || !existsSync(file)) return undefined;
    // Some disks give each spelling an inode of its own.
    return lstatSync(file).ino === ino || aliasesAmong(repository, [path, alike.path]).size > 0 ? alike : undefined;
  };
}

/** Git compares them in an index that has neither flags nor timestamps, so it reads each, through the user's filters. */
async function editedAmong(repository: Repository, entries: readonly IndexEntry[]): Promise<IndexEntry[]> {
  if (entries.length === 0) return [];
  const plain = ["ignoreStat", "sparseCheckout", "fsmonitor"].flatMap((key) => ["-c", `core.${key}=false`]);
  const input = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join("");
  const { git } = repository;
  const edited = await withScratchIndex(repository, undefined, async (env) => {
    await git.run([...plain, "update-index", "-z", "--index-info"], { env, input });
    await git.run([...plain, "update-index", "-q", "--refresh"], { env });
    return new Set(await git.fields([...plain, "diff-files", "-z", "--name-only"], { env }));
  });
  return entries.filter(({ path }) => edited.has(path));
}

const WORDS: Record<Unsaved["kind"], (path: string) => [what: string, hint: string]> = {
  edited: (path) => [`Your uncommitted change to ${path}`, "Commit or stash it first."],
  staged: (path) => [`Your staged change to ${path}`, "Commit or unstage it first."],
  untracked: (path) => [`Your untracked file ${path}`, "Commit it or move it away first."],
  ignored: (path) => [`Your file ${path}, which git ignores and has no copy of,`, "Move it away first."],
  hidden: (path) => [
    `Your change to ${path}, which is hidden from \`git status\`,`,
    "Show it with `git update-index --no-assume-unchanged <file>` or `--no-skip-worktree <file>`, then commit or stash it.",
  ],
  submodule: (path) => [`The submodule or repository at ${path}`, "Change its files from inside it, with git."],
};

export const describeUnsaved = ({ path, kind }: Unsaved): [what: string, hint: string] => WORDS[kind](path);

export function unsavedError({ path, kind }: Unsaved, others: readonly Unsaved[] = []): FieldworkError {
  const [what, hint] = WORDS[kind](path);
  const more = others.length > 0 ? `, as would ${firstOf(others.map((other) => other.path))}` : "";
  return new FieldworkError("CONFLICT", `${what} would be overwritten${more}. Nothing was changed.`, {
    file: path,
    hint,
  });
}
