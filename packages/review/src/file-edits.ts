import { isUtf8 } from "node:buffer";
import { LIMITS, MARKDOWN_EXTENSION, plural, shellWord } from "@fieldwork/core";
import type { FileEdit } from "@fieldwork/core/diff/file-edit";
import { diffText } from "@fieldwork/core/diff/hunks";
import { isCut, visible } from "@fieldwork/core/diff/line-parts";
import { type Blob, type Repository, readVersions, type TreeChange } from "@fieldwork/git";

/** The files to show of one commit. */
export interface CommitFiles {
  commit: string;
  changes: readonly TreeChange[];
  /** The old path of each note that is known to have moved, by its new one. Git finds the others. */
  renames: ReadonlyMap<string, string>;
}

/** A rename is one change, from the old file to the new. */
interface FileChange extends TreeChange {
  commit: string;
  from?: string;
}

const [PLAIN, EXECUTABLE, SYMLINK, SUBMODULE] = ["100644", "100755", "120000", "160000"];
const MODES = new Map([
  [PLAIN, "a plain file"],
  [EXECUTABLE, "an executable file"],
  [SYMLINK, "a symbolic link"],
  [SUBMODULE, "a submodule"],
]);
/** Git looks this far for a zero byte. */
const SNIFFED_BYTES = 8000;

/** Each commit's edits, by its id. They come from the files' bytes, so no `.gitattributes` can hide one. */
export async function readEdits(
  repository: Repository,
  commits: readonly CommitFiles[],
): Promise<Map<string, FileEdit[]>> {
  const found = await renamesIn(repository, commits);
  const changes = commits.flatMap((each) => paired(each, [...each.renames, ...(found.get(each.commit) ?? [])]));
  const edits = new Map(commits.map(({ commit }): [string, FileEdit[]] => [commit, []]));
  for await (const [change, before, after] of readVersions(repository, changes, (bytes) => bytes))
    edits.get(change.commit)?.push(editOf(change, before, after));
  return edits;
}

/** What git takes for renames, as the new path and the old. */
async function renamesIn(
  repository: Repository,
  commits: readonly CommitFiles[],
): Promise<Map<string, [string, string][]>> {
  const mayRename = ({ changes }: CommitFiles): boolean =>
    changes.some(({ before }) => !before) && changes.some(({ after }) => !after);
  const found = new Map(commits.filter(mayRename).map(({ commit }): [string, [string, string][]] => [commit, []]));
  if (found.size === 0) return found;
  const args = ["diff-tree", "--stdin", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status"];
  const fields = await repository.git.fields(args, { input: `${[...found.keys()].join("\n")}\n` });
  // A commit's id is followed by three fields for each rename: its score, the old path and the new.
  let renames: [string, string][] | undefined;
  for (let at = 0; at < fields.length; ) {
    const [first = "", from = "", to = ""] = fields.slice(at, at + 3);
    if (found.has(first)) renames = found.get(first);
    else renames?.push([repository.fromGit(to), repository.fromGit(from)]);
    at += found.has(first) ? 1 : 3;
  }
  return found;
}

function paired({ commit, changes }: CommitFiles, renames: readonly [string, string][]): FileChange[] {
  const byPath = new Map(changes.map((change): [string, FileChange] => [change.path, { ...change, commit }]));
  for (const [to, from] of renames) {
    const [gone, come] = [byPath.get(from), byPath.get(to)];
    if (!gone || gone.after || !come || come.before) continue;
    byPath.set(to, { ...come, from, before: gone.before });
    byPath.delete(from);
  }
  return [...byPath.values()];
}

function editOf(change: FileChange, oldBytes: Buffer | undefined, newBytes: Buffer | undefined): FileEdit {
  const { commit, path, from, before, after } = change;
  const status = from !== undefined ? "renamed" : !before ? "added" : after ? "edited" : "deleted";
  const edit: FileEdit = { path, from, status, notes: modeNotes(change), added: 0, removed: 0, hunks: [] };
  const paths = (from === undefined ? [path] : [from, path]).map((each) => visible(shellWord(each)));
  const omit = (what: string, show = "git show"): FileEdit => ({
    ...edit,
    omitted: { what, command: `${show} ${commit.slice(0, 12)} -- ${paths.join(" ")}` },
  });
  if (before?.id === after?.id) return { ...edit, notes: [...edit.notes, "Its content is the same."] };

  const [old, now] = [contentOf(before, oldBytes), contentOf(after, newBytes)];
  if (!old || !now) return omit("Its content is not shown, since this clone lacks it.");
  if ([old, now].some(({ length }) => length > LIMITS.fileBytes))
    return omit(`Its content is not shown, since it is over ${LIMITS.fileBytes / 2 ** 20} MiB.`);
  if ([old, now].some((bytes) => bytes.subarray(0, SNIFFED_BYTES).includes(0))) {
    const sizes = [before && old, after && now].flatMap((bytes) => (bytes ? plural(bytes.length, "byte") : []));
    return omit(`Its content is not shown, since it is binary (${sizes.join(" → ")}).`, "git show --text");
  }

  const { texts, notes } = decoded(old, now);
  const { unshown, ...diff } = diffText(...texts, { isMarkdown: MARKDOWN_EXTENSION.test(path) });
  Object.assign(edit, diff);
  edit.notes.push(...notes);
  if (old.length + now.length === 0) edit.notes.push("It is empty.");
  const cut = diff.hunks.flatMap(({ lines }) => lines).filter(({ parts }) => isCut(parts));
  const gaps = [
    ...(unshown > 0 ? [plural(unshown, "more changed line")] : []),
    ...(cut.length > 0 ? [`the end of ${plural(cut.length, "very long line")}`] : []),
  ];
  return gaps.length > 0 ? omit(`Not shown: ${gaps.join(", and ")}.`) : edit;
}

function contentOf(blob: Blob | undefined, bytes: Buffer | undefined): Buffer | undefined {
  if (!blob) return Buffer.alloc(0);
  return blob.mode === SUBMODULE ? Buffer.from(`Subproject commit ${blob.id}\n`) : bytes;
}

function modeNotes({ before, after }: TreeChange): string[] {
  const [was, is] = [before, after].map((blob) => blob && (MODES.get(blob.mode) ?? blob.mode));
  if (was && is && was !== is) return [`It changes from ${was} to ${is}.`];
  const { mode } = after ?? before ?? {};
  return mode === PLAIN || (was && mode === EXECUTABLE) ? [] : [`It is ${is ?? was}.`];
}

const endingOf = (text: string): "LF" | "CRLF" | "mixed" | undefined => {
  const [hasLf, hasCrlf] = [/(?<!\r)\n/.test(text), text.includes("\r\n")];
  return hasLf && hasCrlf ? "mixed" : hasLf ? "LF" : hasCrlf ? "CRLF" : undefined;
};

/** Both versions as text. A change of every line's ending is said once, so that it cannot bury the other changes. */
function decoded(old: Buffer, now: Buffer): { texts: [string, string]; notes: string[] } {
  // As UTF-8, all invalid bytes would look alike.
  const encoding = isUtf8(old) && isUtf8(now) ? "utf8" : "latin1";
  const notes = encoding === "utf8" ? [] : ["It is not UTF-8, and is shown as Latin-1."];
  const [before, after] = [old.toString(encoding), now.toString(encoding)];
  const [was, is] = [endingOf(before), endingOf(after)];
  if (was === "mixed" || is === "mixed") return { texts: [before, after], notes };
  if (was && is && was !== is) notes.push(`Every line's ending changes from ${was} to ${is}.`);
  return { texts: [before.replaceAll("\r\n", "\n"), after.replaceAll("\r\n", "\n")], notes };
}
