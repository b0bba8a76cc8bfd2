import type { Body, PlacementDetail, Spec } from "./chunk.ts";
import type { Position, Problem } from "./errors.ts";

/**
 * What one file says, with its references as they were written. They are resolved against a whole state later,
 * so a record depends on nothing but its file's path and bytes, and can be cached by them.
 */
export interface FileRecord {
  /** Relative to the workspace. A folder that has no file of its own has the path `<location>/`. */
  path: string;
  chunk?: ChunkRecord;
  placements: WrittenPlacement[];
  problems?: Problem[];
  /** What was read, but probably not as its author meant it. */
  warnings?: Problem[];
  /** How many lines of the file come before the body's text. Absent if none do. */
  linesAbove?: number;
}

export interface ChunkRecord {
  id: string;
  /** The id that the path gives. It differs from `id` when the file fixes one. */
  location: string;
  /** The location of the folder that holds the chunk. Generated records have none. */
  parent?: string;
  name?: string;
  /** Whether `name` was written down, rather than taken from the file's name. */
  explicitName?: true;
  aliases?: string[];
  spec?: Spec;
  specAt?: Position;
  contentKey?: string;
  /** A `broken` file keeps its id, so that one typo does not also break everything placed on it. */
  origin?: "folder" | "builtin" | "broken";
}

export interface WrittenPlacement extends PlacementDetail, Position {
  /** Set in a placement file. Otherwise the placement belongs to the file's own chunk. */
  chunk?: string;
  scope: string;
  /** How `scope` was written: as a reference, a wikilink, a link to a location, or by the file's folder. */
  via: "reference" | "wikilink" | "link" | "folder";
  /** The quotes were found word for word in both chunks when the placement was made. */
  verbatim?: true;
}

export interface Entry {
  record: FileRecord;
  body: Body;
}

/** New entries by path; `null` removes the file. */
export type EntryChanges = ReadonlyMap<string, Entry | null>;

/** A set of records that can be looked up by the keys of `keysOf`. */
export interface Records {
  /** The number of distinct readable chunks. */
  readonly size: number;
  get(path: string): FileRecord | undefined;
  body(path: string): Body;
  find(key: string): readonly FileRecord[];
  count(key: string): number;
  /** The files that have a key from each group, and none of `without`. No other file is loaded. */
  select(groups: readonly (readonly string[])[], without?: readonly string[]): readonly FileRecord[];
  /** The keys with this prefix. May include keys that no file has any more. */
  keys(prefix: string): readonly string[];
  all(): readonly FileRecord[];
  /** Says that these keys and bodies are about to be read, so that a store can fetch them in one go. */
  prefetch(keys: readonly string[], bodies?: readonly string[]): void;
}

export const NO_RECORDS: Records = {
  size: 0,
  get: () => undefined,
  body: () => ({}),
  find: () => [],
  count: () => 0,
  select: () => [],
  keys: () => [],
  all: () => [],
  prefetch: () => undefined,
};

export const MARKDOWN_EXTENSION = /\.(?:md|markdown|mdx)$/i;

/** File names so common that `tailOf` uses the folder's name instead. */
const COMMON_STEMS = new Set(["index", "_index", "readme", "skill"]);

export function lastSegment(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function parentOf(path: string): string | undefined {
  const slash = path.lastIndexOf("/");
  return slash < 0 ? undefined : path.slice(0, slash);
}

/** The index key that every spelling of a reference (id, path or name) shares: its last segment, in lower case. */
export function tailOf(reference: string): string {
  // A YAML escape can produce a lone surrogate, which the index could not store as text.
  const whole = reference.toWellFormed().toLowerCase().replace(MARKDOWN_EXTENSION, "");
  const tail = lastSegment(whole);
  const folder = COMMON_STEMS.has(tail) ? lastSegment(parentOf(whole) ?? "") : "";
  return folder === "" || folder === "." || folder === ".." ? tail : folder;
}

/** The tails of every reference that could mean this record's chunk. */
export function tailsOf({ chunk, path }: FileRecord): string[] {
  if (!chunk) return [];
  const spellings = [chunk.id, chunk.location, chunk.name ?? chunk.id, ...(chunk.aliases ?? [])];
  if (chunk.origin !== "folder") spellings.push(path, lastSegment(path));
  return [...new Set(spellings.map(tailOf))];
}

export const KEY = {
  /** Files that hold the readable chunk with this id. */
  id: (id: string): string => `i:${id}`,
  /** Files whose chunk a reference with this tail could mean. */
  named: (tail: string): string => `n:${tail}`,
  /** Files in the folder at this location. */
  inside: (location: string): string => `f:${location}`,
  /** Files that place something on a reference with this tail. */
  onto: (tail: string): string => `o:${tail}`,
  /** Placement files that place a reference with this tail. */
  placing: (tail: string): string => `p:${tail}`,
  /** The files of `onto` whose placement is an `instance`. */
  into: (tail: string): string => `m:${tail}`,
  /** The files of `onto` that may place a chunk which also has placements in another file. */
  apart: (tail: string): string => `a:${tail}`,
  kind: (kind: string): string => `k:${kind}`,
  broken: "broken",
  /** Files that are not plainly `<their id>.md`. Only such a file can share its id with another. */
  irregular: "irregular",
} as const;

export function keysOf(record: FileRecord): string[] {
  const { chunk: own, path } = record;
  const keys = new Set(tailsOf(record).map(KEY.named));
  if (own && own.origin !== "broken") keys.add(KEY.id(own.id));
  if (own && own.origin !== "folder" && (own.id !== own.location || !path.endsWith(fileEnding(own))))
    keys.add(KEY.irregular);
  if (record.problems?.length) keys.add(KEY.broken);
  for (const { via, scope, chunk, kind, type } of record.placements) {
    if (via === "folder") {
      keys.add(KEY.inside(scope));
      continue;
    }
    const tail = tailOf(scope);
    keys.add(KEY.onto(tail));
    if (type === "instance") keys.add(KEY.into(tail));
    if (chunk !== undefined || own?.contentKey !== undefined) keys.add(KEY.apart(tail));
    if (chunk !== undefined) keys.add(KEY.placing(tailOf(chunk)));
    if (kind !== undefined && via === "reference") keys.add(KEY.kind(kind));
  }
  return [...keys];
}

/** How a regular file's path ends. The field's name is left out, since a mount's folder may be named differently. */
const fileEnding = ({ location }: ChunkRecord): string => `${location.slice(location.indexOf("/") + 1)}.md`;

export function folderPlacement(parent: string | undefined): WrittenPlacement[] {
  return parent === undefined ? [] : [{ scope: parent, via: "folder", type: "instance", line: 1, column: 1 }];
}

/** The folders that a path lies in, the outermost first. */
export const foldersAbove = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

export const isGenerated = (path: string): boolean => path.includes("/_generated/");
