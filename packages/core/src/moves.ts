import { alphanumerics } from "./alphanumerics.ts";
import type { Problem } from "./errors.ts";
import type { Field } from "./field.ts";
import { groupBy, memo } from "./memo.ts";
import { type FileRecord, lastSegment, parentOf } from "./record.ts";

/** Past this many pairs of files, only exact likeness counts. */
const MOST_COMPARISONS = 250_000;

interface Version {
  file: FileRecord;
  /** What the file says, apart from where it lies. */
  content: string;
}

function onlyIn(field: Field, other: Field, paths: readonly string[]): Set<Version> {
  const files = paths.flatMap((path) => (other.records.get(path) ? [] : (field.records.get(path) ?? [])));
  const versionOf = (file: FileRecord): Version => {
    const written = file.placements.filter(({ via }) => via === "reference");
    const { text, ...data } = field.records.body(file.path);
    const parts = [data, file.chunk?.spec ?? {}, written.map(({ chunk = "", scope }) => `${chunk} ${scope}`)];
    return { file, content: `${JSON.stringify(parts)}\n${text ?? ""}` };
  };
  return new Set(files.filter(({ chunk }) => chunk?.origin !== "folder").map(versionOf));
}

const LIKENESSES: ((version: Version) => string)[] = [
  ({ file }) => file.chunk?.id ?? file.path,
  ({ file, content }) => `${lastSegment(file.path)}\0${content}`,
  ({ content }) => content,
];

/** Pairs the files that went with those that came: by id, by content, and then, as git does, if half is the same. */
function movedFiles(before: Field, after: Field, paths: readonly string[]): Map<FileRecord, FileRecord> {
  const gone = onlyIn(before, after, paths);
  const come = gone.size > 0 ? onlyIn(after, before, paths) : new Set<Version>();
  const moves = new Map<FileRecord, FileRecord>();
  const pair = (from: Version, to: Version | undefined): void => {
    if (to && gone.delete(from) && come.delete(to)) moves.set(from.file, to.file);
  };
  for (const likeness of LIKENESSES) {
    const alike = groupBy(come, (to) => likeness(to));
    for (const from of gone) pair(from, alike.get(likeness(from))?.shift());
  }
  if (gone.size * come.size > MOST_COMPARISONS) return moves;
  const words = new Map<Version, Set<string>>();
  const tokensIn = (version: Version): Set<string> =>
    memo(words, version, () => new Set(alphanumerics(version.content)));
  const share = (a: Set<string>, b: Set<string>): number =>
    [...a].filter((word) => b.has(word)).length / Math.max(a.size, b.size, 1);
  for (const from of gone) {
    const [best] = [...come]
      .map((to) => ({ to, share: share(tokensIn(from), tokensIn(to)) }))
      .sort((a, b) => b.share - a.share);
    if (best && best.share >= 0.5) pair(from, best.to);
  }
  return moves;
}

/** A problem apart from the ids and paths in its message. A file's own faults name none, and the rest quote their subject. */
function essenceOf(field: Field, problem: Problem, file: string, about: readonly string[]): string {
  const isOwn = field.records.get(problem.file)?.problems?.includes(problem);
  return JSON.stringify([
    problem.code,
    file,
    about.toSorted(),
    isOwn ? problem.message : problem.message.match(/".*?"/g),
  ]);
}

/** Whether a problem of `after` is one of the `known` ones of `before`, which has followed a file that moved. */
export function followsMove(
  { before, after, paths }: { before: Field; after: Field; paths: readonly string[] },
  known: readonly Problem[],
): (problem: Problem) => boolean {
  const [newPaths, newIds] = [new Map<string, string>(), new Map<string, string>()];
  for (const [from, to] of known.length > 0 ? movedFiles(before, after, paths) : []) {
    newPaths.set(from.path, to.path);
    if (!from.chunk || !to.chunk) continue;
    newIds.set(from.chunk.id, to.chunk.id);
    // A folder that has no file of its own moves with its members.
    let [old, next] = [from.chunk.parent, to.chunk.parent];
    for (; old && next && !after.file(old) && !before.file(next); [old, next] = [parentOf(old), parentOf(next)])
      if (!newIds.has(old)) newIds.set(old, next);
  }
  const moved = new Set(
    known.flatMap((problem) => {
      const { file, about = [] } = problem;
      if (!newPaths.has(file) && !about.some((id) => newIds.has(id))) return [];
      const aboutNow = about.map((id) => newIds.get(id) ?? id);
      return essenceOf(before, problem, newPaths.get(file) ?? file, aboutNow);
    }),
  );
  return (problem) => moved.size > 0 && moved.has(essenceOf(after, problem, problem.file, problem.about ?? []));
}
