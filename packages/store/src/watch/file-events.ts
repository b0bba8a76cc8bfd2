import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Repository } from "@fieldwork/git";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { privateRef, refsOf } from "@fieldwork/git/refs/private-refs";
import { reftablesOf } from "@fieldwork/git/refs/refs";
import { watch } from "chokidar";
import { isHiddenFile, isToolFolder } from "../layout.ts";
import { Debouncer } from "./debouncer.ts";

export interface FileWatcher {
  close(): Promise<void>;
}

const REFTABLE_DELAY_MS = 20;

const isWithin = (path: string, folder: string): boolean => path === folder || path.startsWith(folder + sep);

/**
 * Calls `onHint` with a file's name when something may have changed in these folders. Events get lost and repeated, so
 * they only say when to scan. Only folders are watched, since a folder's watch reports its files too.
 */
export async function watchFolders(
  folders: string[],
  skips: (path: string) => boolean,
  onHint: (name: string) => void,
  onError: (error: unknown) => void,
): Promise<FileWatcher> {
  const ignored = (path: string, stats?: { isDirectory(): boolean }): boolean =>
    (stats !== undefined && !stats.isDirectory()) || skips(resolve(path));
  const watcher = watch(folders, { ignored, ignoreInitial: true, followSymlinks: false });
  watcher.on("raw", (_, name) => onHint(basename(name ?? "")));
  // Files that were put into a new folder before its watch began have had no event.
  watcher.on("addDir", () => setTimeout(onHint, 50, "").unref());
  watcher.on("error", onError);
  await new Promise<void>((ready) => watcher.once("ready", ready));
  return watcher;
}

/** Watches reftables. One file changes for every ref, even a run's, so git is asked if `HEAD` or the ledger moved. */
async function watchReftables(
  repository: Repository,
  tables: string[],
  onHint: () => void,
  onError: (error: unknown) => void,
): Promise<FileWatcher> {
  const ask = async (): Promise<string> =>
    (await repository.git.attempt(["show-ref", "--head", ...refsOf(LEDGER)])).stdout;
  let seen = await ask();
  const look = async (): Promise<void> => {
    const was = seen;
    seen = await ask().catch(() => "");
    if (seen !== was) onHint();
  };
  const debouncer = new Debouncer(look, REFTABLE_DELAY_MS);
  const hints = await watchFolders(
    tables.map(dirname),
    () => false,
    (name) => name === "tables.list" && debouncer.trigger(),
    onError,
  );
  return { close: async () => void (await Promise.all([hints.close(), debouncer.close()])) };
}

/** Watches the folders that hold notes, and the parts of git that say where `HEAD` and the ledger are. */
export async function watchWorkspace(
  repository: Repository,
  roots: readonly string[],
  onHint: () => void,
  onError: (error: unknown) => void,
): Promise<FileWatcher> {
  const { root, gitDir, commonDir } = repository;
  const homes = roots.map((each) => resolve(root, each));
  const holdsNotes = (path: string): boolean =>
    homes.some(
      (home) => isWithin(home, path) || (isWithin(path, home) && !relative(home, path).split(sep).some(isToolFolder)),
    );
  const heads = join(commonDir, "refs/heads");
  // Run and dispatch branches move with every write, and must not wake the watcher.
  const isOurs = (path: string): boolean =>
    ["run", "dispatch"].some((kind) => isWithin(path, join(heads, "fieldwork", kind)));
  const ledger = join(commonDir, privateRef(LEDGER));
  const tables = reftablesOf(repository);
  const isSaved = (name: string): boolean => name === "" || !isHiddenFile(name) || name === ".gitignore";
  const watchers = await Promise.all([
    watchFolders(
      [root, ...homes.filter((home) => !isWithin(home, root))],
      (path) => !holdsNotes(path),
      (name) => isSaved(name) && onHint(),
      onError,
    ),
    watchFolders(
      [gitDir],
      (path) => path !== resolve(gitDir),
      (name) => /^(?:HEAD|packed-refs|rebase-\w+)$/.test(name) && onHint(),
      onError,
    ),
    tables.length > 0
      ? watchReftables(repository, tables, onHint, onError)
      : watchFolders([heads], isOurs, (name) => name.endsWith(".lock") || onHint(), onError),
    watchFolders(
      [join(commonDir, "refs")],
      (path) => !isWithin(ledger, path),
      (name) => name === basename(ledger) && onHint(),
      onError,
    ),
  ]);
  return { close: async () => void (await Promise.all(watchers.map((watcher) => watcher.close()))) };
}
