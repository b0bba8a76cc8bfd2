import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { randomName } from "./random-name.ts";

/** The code that Node or SQLite gave an error, such as `ENOENT`. Empty if it has none. */
export const errorCode = (error: unknown): string =>
  error instanceof Error && "code" in error ? String(error.code) : "";

/** Falls back when the path is missing. Testing for it first would race with another process that removes it. */
function unlessMissing<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return otherwise;
    throw error;
  }
}

/** A folder that is not there holds nothing. */
export const namesIn = (folder: string): string[] => unlessMissing(() => readdirSync(folder), []);

/** A file that is not there is empty. */
export const textIn = (file: string): string => unlessMissing(() => readFileSync(file, "utf8"), "");

/**
 * Writes one of our own files under the git directory, so that neither a reader nor a crash meets half of it.
 * The draft beside it has a hidden name.
 */
export function replaceFile(file: string, content: string | Uint8Array, { flush = false } = {}): void {
  const draft = join(dirname(file), `.${randomName(8)}.tmp`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, content, { flush });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Some tools, such as Go with its module cache, leave folders that even their owner may not change. */
export function despiteReadOnly(folder: string, work: () => void): void {
  try {
    work();
  } catch {
    makeWritable(folder);
    work();
  }
}

/** Symlinks are not followed, so nothing outside the folder is touched. */
function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

/** Deletes the entries of one of our own folders that are older than `ms`. */
export function removeOlder(folder: string, ms: number): void {
  for (const path of namesIn(folder).map((name) => join(folder, name)))
    if (Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > ms)
      despiteReadOnly(path, () => rmSync(path, { recursive: true, force: true }));
}

/**
 * The files below a folder, by their paths from `top`. Undefined if it has more than `mostEntries` files and folders,
 * or cannot be read, as when a build is rewriting it.
 */
export function filesIfSmall(
  top: string,
  folder: string,
  mostEntries: number,
  skips: (folder: string) => boolean = () => false,
): string[] | undefined {
  const [folders, files]: [string[], string[]] = [[folder], []];
  try {
    for (const each of folders) {
      const entries = skips(each) ? [] : readdirSync(join(top, each), { withFileTypes: true });
      if (files.length + folders.length - 1 + entries.length > mostEntries) return undefined;
      for (const entry of entries) (entry.isDirectory() ? folders : files).push(`${each}/${entry.name}`);
    }
    return files;
  } catch {
    return undefined;
  }
}
