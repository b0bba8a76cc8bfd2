import { isDocument } from "@fieldwork/core";
import type { FilePatch, Hunk } from "@fieldwork/drift/history/step";
import { nameOf } from "@fieldwork/drift/tree/tree";
import type { Git, GitOptions } from "@fieldwork/git";

/** A file that a commit changes in more lines than this is data, or was replaced whole. */
const MOST_LINES = 5000;
const LONGEST_LINE = 4000;
/** Git's score of likeness, out of 100. */
const SAME_FILE = 75;
const [RETURN, PLUS, MINUS, COLON, AT] = [..."\r+-:@"].map((mark) => mark.charCodeAt(0));

/** What git says that one commit changed. */
export interface Diff {
  commit?: string;
  moved: [from: string, to: string][];
  deleted: string[];
  /** The contents on both sides. */
  blobs: string[];
  files: FilePatch[];
}

const ESCAPES: Record<string, string> = { t: "\t", n: "\n", r: "\r" };

/** Git quotes a path with odd characters as C does. */
const unquoted = (path: string): string =>
  path.startsWith('"') ? path.slice(1, -1).replace(/\\(.)/g, (_, mark: string) => ESCAPES[mark] ?? mark) : path;

function noteRawLine(diff: Diff, line: string): void {
  const [header = "", from = "", to = ""] = line.split("\t");
  const [, , before = "", after = "", status = ""] = header.split(" ");
  diff.blobs.push(before, after);
  // Code under another name that keeps little of itself has been split up, and git's pick among the parts is a guess.
  const isMove =
    status.startsWith("R") &&
    (Number(status.slice(1)) >= SAME_FILE || nameOf(from) === nameOf(to) || isDocument(unquoted(to)));
  if (isMove) diff.moved.push([unquoted(from), unquoted(to)]);
  else if (/^[DR]/.test(status)) diff.deleted.push(unquoted(from));
}

/**
 * Runs a git diff in the raw format, with or without a patch of no context, and hands over each commit as it arrives.
 * Each line is decoded by itself, so that one which is kept does not hold a whole chunk of output in memory.
 */
export async function readDiffs(
  git: Git,
  args: string[],
  options: GitOptions,
  take: (diff: Diff) => void,
): Promise<void> {
  let diff: Diff = { moved: [], deleted: [], blobs: [], files: [] };
  let file: FilePatch = { path: "", hunks: [] };
  let hunk: Hunk | undefined;
  let size = 0;

  function read(data: Buffer, start: number, end: number): void {
    const mark = data[start];
    if (hunk && (mark === PLUS || mark === MINUS)) {
      if (++size > MOST_LINES) return;
      const line =
        end - start > LONGEST_LINE ? "" : data.toString("utf8", start + 1, data[end - 1] === RETURN ? end - 1 : end);
      (mark === PLUS ? hunk.added : hunk.removed).push(line);
      return;
    }
    const line = data.toString("utf8", start, end);
    if (mark === AT) {
      const [, oldLine, newLine] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
      hunk = { oldLine: Number(oldLine), newLine: Number(newLine), removed: [], added: [] };
      if (size <= MOST_LINES) file.hunks.push(hunk);
    } else if (mark === COLON) noteRawLine(diff, line);
    else if (mark === MINUS || mark === PLUS) {
      if (mark === MINUS) diff.files.push(file);
      // A path with a space in it ends in a tab.
      if (line.slice(4) !== "/dev/null") file.path = unquoted(line.slice(4).replace(/\t$/, "")).slice(2);
    } else if (line.startsWith("diff ")) [file, hunk, size] = [{ path: "", hunks: [] }, undefined, 0];
    else if (/^[0-9a-f]{40,}$/.test(line)) {
      if (diff.commit) take(diff);
      diff = { commit: line, moved: [], deleted: [], blobs: [], files: [] };
    }
  }

  let rest: Buffer[] = [];
  for await (const chunk of git.stream(args, options)) {
    rest.push(chunk);
    if (!chunk.includes("\n")) continue;
    const data = Buffer.concat(rest);
    let start = 0;
    for (let end = data.indexOf(10); end >= 0; end = data.indexOf(10, start)) {
      read(data, start, end);
      start = end + 1;
    }
    rest = [data.subarray(start)];
  }
  take(diff);
}
