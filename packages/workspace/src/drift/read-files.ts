import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { firstOf, isDocument, LIMITS, MiB, plural } from "@fieldwork/core";
import { roleOf } from "@fieldwork/drift/tree/roles";
import { Tree } from "@fieldwork/drift/tree/tree";
import { type Repository, readObjects } from "@fieldwork/git";
import { missingObjects, OFFLINE } from "@fieldwork/git/history/partial-clone";

/** A file of code that is larger is data. */
const CODE_FILE_BYTES = MiB;
const READ_AT_ONCE = 2000;

/** The files as they are on disk, in git's index or in a commit. */
export type FileSource = "disk" | "staged" | { commit: string };

interface Entry {
  path: string;
  mode: string;
  id: string;
}

export interface RepositoryFiles {
  tree: Tree;
  /** The tracked documents, read or not. */
  documents: string[];
  hasAllCode: boolean;
  /** Why a file, or some of it, could not be read. */
  faults: Map<string, string>;
  unread: string[];
}

/** `commit -a` stages into another index, which git names to its hooks. */
export const stagedEnv = (): NodeJS.ProcessEnv => ({ ...OFFLINE, GIT_INDEX_FILE: process.env.GIT_INDEX_FILE });

/** A file that git does not track yet is listed by its path alone. A folder among those is another repository. */
function untrackedMode(top: string, path: string): string {
  if (path.endsWith("/")) return "160000";
  return lstatSync(join(top, path), { throwIfNoEntry: false })?.isSymbolicLink() ? "120000" : "100644";
}

async function entriesOf({ git, top }: Repository, source: FileSource, inert: string[]): Promise<Entry[]> {
  const lines = await (typeof source === "object"
    ? git.fields(["ls-tree", "-r", "-z", source.commit], { env: OFFLINE })
    : git.fields(
        [...inert, "ls-files", "-z", "--stage", ...(source === "disk" ? ["--others", "--exclude-standard"] : [])],
        { env: source === "staged" ? stagedEnv() : OFFLINE },
      ));
  const entries = lines.map((line): [string, Entry] => {
    const [, mode = untrackedMode(top, line), id = "", path = line.replace(/\/$/, "")] =
      /^(\d{6}) (?:\w+ )?(\w{40,})(?: \d)?\t(.*)/s.exec(line) ?? [];
    return [path, { mode, id, path }];
  });
  return [...new Map(entries).values()];
}

function fromDisk(top: string, path: string): Buffer | undefined {
  try {
    const stats = lstatSync(join(top, path));
    if (!stats.isFile()) return undefined;
    return stats.size > LIMITS.fileBytes ? TOO_LARGE : readFileSync(join(top, path));
  } catch {
    return undefined;
  }
}
const TOO_LARGE = Buffer.allocUnsafe(LIMITS.fileBytes + 1);

async function contentsOf(
  repository: Repository,
  source: FileSource,
  entries: Entry[],
): Promise<(Buffer | undefined)[]> {
  const onDisk = entries.map(({ path }) => (source === "disk" ? fromDisk(repository.top, path) : undefined));
  // A sparse checkout leaves files off the disk that the repository still has.
  const ids = entries.flatMap(({ id }, at) => (onDisk[at] || !id ? [] : id));
  const read = async (some: string[]): Promise<Map<string, Buffer | undefined>> =>
    new Map((await readObjects(repository, some, OFFLINE)).map((bytes, at) => [some[at] ?? "", bytes]));
  const blobs = await read(ids).catch(async () => {
    const lacking = await missingObjects(repository, [
      "--no-walk",
      typeof source === "object" ? source.commit : "HEAD",
      "--",
    ]);
    return read(ids.filter((id) => !lacking.has(id)));
  });
  return entries.map(({ id }, at) => onDisk[at] ?? blobs.get(id));
}

/**
 * Reads the documents and the code, or those of them that are wanted. `deleted` resolves to the paths that git's index
 * has and the disk has lost.
 */
export async function readFiles(
  repository: Repository,
  source: FileSource,
  inert: string[],
  deleted: Promise<string[]>,
  isWanted: (path: string) => boolean = () => true,
): Promise<RepositoryFiles> {
  const [listed, gone] = await Promise.all([
    entriesOf(repository, source, inert),
    deleted.then((paths) => new Set(paths)),
  ]);
  const entries = listed.filter(({ path, id }) => !id || !gone.has(path));
  const regular = entries.filter(({ mode, path }) => mode.startsWith("100") && isWanted(path));
  const [documents, code] = [
    regular.filter(({ path }) => roleOf(path) === "document"),
    regular.filter(({ path }) => /source|test/.test(roleOf(path))),
  ];
  const [texts, faults] = [new Map<string, string>(), new Map<string, string>()];
  let [codeBytes, unreadCode] = [0, 0];
  const wanted = [...documents, ...code];
  for (let from = 0; from < wanted.length; from += READ_AT_ONCE) {
    const batch = wanted.slice(from, from + READ_AT_ONCE);
    const contents = codeBytes > LIMITS.codeBytes ? [] : await contentsOf(repository, source, batch);
    for (const [at, { path }] of batch.entries()) {
      const bytes = contents[at];
      const isBinary = bytes?.subarray(0, 8000).includes(0);
      if (from + at >= documents.length) {
        if (!bytes) unreadCode++;
        else if (bytes.length <= CODE_FILE_BYTES && !isBinary) {
          codeBytes += bytes.length;
          texts.set(path, bytes.toString());
        }
      } else if (!bytes) faults.set(path, "is not in this clone");
      else if (bytes.length > LIMITS.fileBytes) faults.set(path, `is larger than ${LIMITS.fileBytes / MiB} MB`);
      else if (isBinary) faults.set(path, "is not UTF-8 text");
      else {
        if (!isUtf8(bytes)) faults.set(path, "has lines that are not UTF-8, which get no fix");
        texts.set(path, bytes.toString());
      }
    }
  }
  const submodules = entries.filter(({ mode, id }) => id && mode === "160000").map(({ path }) => path);
  return {
    tree: new Tree(
      entries.map(({ path }) => path),
      texts,
      entries.filter(({ mode }) => !mode.startsWith("100")).map(({ path }) => path),
    ),
    documents: entries
      .filter(({ id, mode, path }) => id && mode.startsWith("100") && isDocument(path))
      .map(({ path }) => path),
    hasAllCode: unreadCode === 0,
    faults,
    unread: [
      ...(submodules.length > 0 ? [`Submodules are not read: ${firstOf(submodules, 3)}. Run drift inside them.`] : []),
      ...(unreadCode > 0
        ? [
            `${plural(unreadCode, "file")} of code ${codeBytes > LIMITS.codeBytes ? `lie past the limit of ${LIMITS.codeBytes / MiB} MB` : "are not in this clone"}, so names and values were not checked.`,
          ]
        : []),
    ],
  };
}
