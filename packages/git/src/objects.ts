import { FieldworkError, LIMITS } from "@fieldwork/core";
import type { Repository } from "./repository.ts";

/** A file's version in a tree. */
export interface Blob {
  mode: string;
  id: string;
}

export interface TreeChange {
  /** Relative to the workspace. */
  path: string;
  before?: Blob;
  after?: Blob;
}

/** Symlinks and submodules are never followed. */
export function isRegular(blob: Blob | undefined): blob is Blob {
  return blob?.mode.startsWith("100") === true;
}

/** Reads one `:mode mode id id status` header of git's raw diff format, with its path. */
export function rawChange(repository: Repository, header: string, path: string): TreeChange {
  const fields = header.trim().replace(/^:+/, "").split(" ");
  // A merge's header has a mode and an id for each parent, and the first parent's count.
  const sides = (fields.length - 1) / 2;
  const [oldMode = "", newMode = "", oldId = "", newId = ""] = [0, sides - 1, sides, 2 * sides - 1].map(
    (at) => fields[at],
  );
  const blob = (mode: string, id: string): Blob | undefined => (mode === "000000" ? undefined : { mode, id });
  return { path: repository.fromGit(path), before: blob(oldMode, oldId), after: blob(newMode, newId) };
}

async function rawDiff(repository: Repository, args: string[], env?: NodeJS.ProcessEnv): Promise<TreeChange[]> {
  const fields = await repository.git.fields(args, { env });
  return fields.flatMap((header, at) => (at % 2 === 0 ? rawChange(repository, header, fields[at + 1] ?? "") : []));
}

/** The files under `roots` that differ between two trees. With no `from`, that is every file. */
export async function treeChanges(
  repository: Repository,
  from: string | undefined,
  to: string,
  roots: readonly string[] = [],
): Promise<TreeChange[]> {
  if (from === to) return [];
  const base = from ?? (await repository.emptyTree());
  return rawDiff(repository, ["diff-tree", "-r", "-z", "--no-renames", base, to, "--", ...repository.pathspecs(roots)]);
}

/**
 * The files that differ between a tree and the index. `commit -a` stages into another index, which git names to its
 * hooks.
 */
export async function stagedChanges(
  repository: Repository,
  from: string | undefined,
  roots: readonly string[] = [],
): Promise<TreeChange[]> {
  const base = from ?? (await repository.emptyTree());
  const args = [
    "diff-index",
    "--cached",
    "--ita-invisible-in-index",
    "-z",
    "--no-renames",
    base,
    "--",
    ...repository.pathspecs(roots),
  ];
  const { GIT_INDEX_FILE } = process.env;
  return rawDiff(repository, args, GIT_INDEX_FILE ? { GIT_INDEX_FILE } : undefined);
}

/**
 * The contents of these objects, through one `git cat-file`; undefined where there is none. An object past the
 * size limit is cut just after it, which is enough for its reader to refuse it.
 */
export async function readObjects(
  repository: Repository,
  names: readonly string[],
  env?: NodeJS.ProcessEnv,
  limit: number = LIMITS.fileBytes,
): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const args = ["cat-file", "--batch", "--buffer", "-z"];
  const input = `${names.join("\0")}\0`;

  const objects: (Buffer | undefined)[] = [];
  let header = "";
  let current: { bytes: Buffer; size: number; seen: number } | undefined;
  for await (const data of repository.git.stream(args, { input, env })) {
    for (let at = 0; at < data.length; ) {
      if (current) {
        const taken = Math.min(data.length - at, current.size + 1 - current.seen);
        if (current.seen < current.bytes.length) data.copy(current.bytes, current.seen, at, at + taken);
        current.seen += taken;
        at += taken;
        if (current.seen > current.size) current = undefined;
        continue;
      }
      const lineEnd = data.indexOf(10, at);
      header += data.toString("latin1", at, lineEnd < 0 ? data.length : lineEnd);
      if (lineEnd < 0) break;
      at = lineEnd + 1;
      const size = Number(/^[0-9a-f]+ [a-z]+ (\d+)$/.exec(header)?.[1] ?? -1);
      current = size < 0 ? undefined : { bytes: Buffer.allocUnsafe(Math.min(size, limit + 1)), size, seen: 0 };
      objects.push(current?.bytes);
      header = "";
    }
  }
  return objects;
}

/** `readObjects` for the object that each item names. An item that names none gives undefined. */
export function readEach<Item>(
  repository: Repository,
  items: readonly Item[],
  nameOf: (item: Item) => string | undefined,
): Promise<(Buffer | undefined)[]> {
  const names = items.map((item) => nameOf(item) ?? "0");
  return readObjects(repository, names);
}

/** Each change with the content that it leads to, which git must have. */
export async function readNewVersions(repository: Repository, changes: TreeChange[]): Promise<[TreeChange, Buffer][]> {
  const contents = await readEach(repository, changes, ({ after }) => after?.id);
  return changes.map((change, at) => {
    if (contents[at]) return [change, contents[at]];
    const hint = "Run `git fsck`, or fetch again.";
    throw new FieldworkError("GIT_FAILED", `Git has no content for ${change.path}.`, { hint });
  });
}

/** Each change with what `parse` makes of its two sides. Only one batch of files is in memory at a time. */
export async function* readVersions<Change extends TreeChange, T>(
  repository: Repository,
  changes: readonly Change[],
  parse: (content: Buffer | undefined) => T,
  batchSize = 200,
): AsyncGenerator<[change: Change, before: T, after: T]> {
  for (let from = 0; from < changes.length; from += batchSize) {
    const batch = changes.slice(from, from + batchSize);
    const ids = [...new Set(batch.flatMap(({ before, after }) => [before, after].flatMap((blob) => blob?.id ?? [])))];
    const parsed = new Map((await readObjects(repository, ids)).map((content, at) => [ids[at], parse(content)]));
    const side = (blob?: Blob): T => parsed.get(blob?.id) ?? parse(undefined);
    for (const change of batch) yield [change, side(change.before), side(change.after)];
  }
}
