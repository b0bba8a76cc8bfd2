import {
  closeSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { FieldworkError, LIMITS, UNDECODED } from "@fieldwork/core";
import { reached } from "../fault-points.ts";
import { randomName } from "../random-name.ts";
import type { Repository } from "../repository.ts";
import { aliasesAmong, respell } from "./case-aliases.ts";

export interface CheckoutStatus {
  /** Undefined before the first commit. */
  head?: string;
  /** Paths that may differ from `head`: edited, staged, deleted, or new and not ignored. */
  dirty: string[];
}

/** The number of fields before the path, for each kind of line of `git status --porcelain=v2`. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

export async function checkoutStatus(
  repository: Repository,
  roots: readonly string[],
  except: readonly string[] = [],
): Promise<CheckoutStatus> {
  const options = [
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules",
  ];
  // Without --no-optional-locks, status rewrites the user's index.
  const lines = await repository.git.fields([
    "--no-optional-locks",
    "status",
    ...options,
    "--",
    ...repository.pathspecs(roots),
    ...except.map((path) => `:(exclude,literal)${repository.toGit(path)}`),
  ]);
  const dirty = lines.flatMap((line) => {
    const skip = FIELDS_BEFORE_PATH[line.charAt(0)];
    return skip === undefined ? [] : repository.fromGit(line.split(" ").slice(skip).join(" "));
  });
  return { head: /^# branch\.oid ([0-9a-f]+)$/.exec(lines[0] ?? "")?.[1], dirty: [...new Set(dirty)] };
}

/** Whether a symlink lies on the way to this file or folder, or is it. */
export function throughSymlink(repository: Repository, path: string): boolean {
  let known = resolve(repository.root, path);
  while (!existsSync(known)) {
    if (
      existsSync(dirname(known)) &&
      lstatSync(dirname(known)).isDirectory() &&
      lstatSync(known, { throwIfNoEntry: false })
    )
      return true;
    known = dirname(known);
  }
  return realpathSync(known) !== known;
}

/** A regular file's bytes, cut just past the size limit; undefined for anything else. */
export function readCapped(file: string | Buffer): Buffer | undefined {
  const stat = existsSync(file) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
  if (!stat?.isFile()) return undefined;
  const bytes = Buffer.allocUnsafe(Math.min(stat.size, LIMITS.fileBytes + 1));
  const descriptor = openSync(file, "r");
  try {
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

export function readWorkingFile(repository: Repository, path: string): Buffer | undefined {
  if (throughSymlink(repository, path)) return undefined;
  const file = resolve(repository.root, path);
  return readCapped(path.includes(UNDECODED) ? (bytesOfPath(file) ?? file) : file);
}

/** The path on the disk that reads as `file` although it is not UTF-8. No such name is followed if it is a symlink. */
function bytesOfPath(file: string): Buffer | undefined {
  if (!file.includes(UNDECODED)) return Buffer.from(file);
  const folder = bytesOfPath(dirname(file));
  if (!folder || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const name = readdirSync(folder, "buffer").find((bytes) => bytes.toString() === basename(file));
  return name && Buffer.concat([folder, Buffer.from(sep), name]);
}

/** Another file of the working tree, with its mode. */
export interface FileCopy {
  copyOf: string;
}

export type FileChanges = ReadonlyMap<string, string | Uint8Array | FileCopy | null>;

export const isDraft = (name: string): boolean => /^\.fieldwork-\w{8}\.tmp$/.test(name);

export function requireNoSymlink(repository: Repository, paths: Iterable<string>): void {
  for (const path of paths) {
    if (!throughSymlink(repository, path)) continue;
    throw new FieldworkError(
      "BOUNDARY_VIOLATION",
      `${path} lies behind a symlink, which Fieldwork never writes through.`,
      {
        hint: "Replace the symlink with a folder, or mount the folder that it points to.",
        file: path,
      },
    );
  }
}

/** Writes and removes files in the working tree. Each file changes at once or not at all. */
export function writeWorkingFiles(repository: Repository, files: FileChanges): void {
  requireNoSymlink(repository, files.keys());
  respell(
    repository,
    [...aliasesAmong(repository, files.keys())].filter(([alias]) => files.get(alias) !== null),
  );
  // New content lands before old files go, so that a move that is cut short loses nothing.
  for (const [path, content] of files) {
    if (content === null) continue;
    const file = resolve(repository.root, path);
    const draft = join(dirname(file), `.fieldwork-${randomName(8)}.tmp`);
    mkdirSync(dirname(file), { recursive: true });
    if (typeof content === "object" && "copyOf" in content)
      copyFileSync(resolve(repository.root, content.copyOf), draft);
    else writeFileSync(draft, content, { flag: "wx", mode: lstatSync(file, { throwIfNoEntry: false })?.mode });
    reached("change.file");
    renameSync(draft, file);
  }
  const aliases = aliasesAmong(repository, files.keys());
  for (const [path, content] of files) {
    if (content !== null || aliases.has(path)) continue;
    const file = resolve(repository.root, path);
    reached("change.file");
    rmSync(file, { force: true });
    pruneAbove(file, repository.top);
  }
}

const isEmptyFolder = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true && readdirSync(path).length === 0;

/** Removes the empty folders above a path, up to `top`, which stays. */
export function pruneAbove(path: string, top: string): void {
  for (let folder = dirname(path); folder !== top && isEmptyFolder(folder); folder = dirname(folder)) rmdirSync(folder);
}
