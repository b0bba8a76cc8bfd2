import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { FilePatch, Hunk } from "@fieldwork/drift/history/step";
import { type Git, gitFailure } from "@fieldwork/store/git/git";

/** A file that a commit changes in more lines than this is data, or was replaced whole. */
const MOST_LINES = 5000;
const LONGEST_LINE = 4000;
const [PLUS, MINUS, AT, LINE_FEED] = [43, 45, 64, 10];

/** Git quotes a path with odd characters much as JSON does, and ends one with spaces in a tab. */
function pathIn(header: string): string | undefined {
  const name = header.slice(4).replace(/\t$/, "");
  if (name === "/dev/null") return undefined;
  return (
    name.startsWith('"')
      ? name.slice(1, -1).replace(/\\(.)/g, (_, mark: string) => ({ t: "\t", n: "\n" })[mark] ?? mark)
      : name
  ).slice(2);
}

/**
 * Runs a git diff with no context, and hands over each commit's files as they arrive. Each line is decoded by itself,
 * so that one which is kept does not hold a whole chunk of output in memory.
 */
export async function readPatches(
  git: Git,
  args: string[],
  { input, env }: { input?: string; env: NodeJS.ProcessEnv },
  take: (commit: string | undefined, files: FilePatch[]) => void,
): Promise<void> {
  const child = git.spawn(args, { env });
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  child.stdin.end(input);
  let commit: string | undefined;
  let files: FilePatch[] = [];
  let file: FilePatch = { path: "", hunks: [] };
  let hunk: Hunk | undefined;
  let size = 0;

  function read(data: Buffer, start: number, end: number): void {
    const mark = data[start];
    if (hunk && (mark === PLUS || mark === MINUS)) {
      if (++size > MOST_LINES) return;
      const line =
        end - start > LONGEST_LINE ? "" : data.toString("utf8", start + 1, data[end - 1] === 13 ? end - 1 : end);
      (mark === PLUS ? hunk.added : hunk.removed).push(line);
      return;
    }
    const line = data.toString("utf8", start, end);
    if (mark === AT) {
      const [, oldLine, newLine] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
      hunk = { oldLine: Number(oldLine), newLine: Number(newLine), removed: [], added: [] };
      file.hunks.push(hunk);
    } else if (mark === PLUS || mark === MINUS) file.path = pathIn(line) ?? file.path;
    else if (line.startsWith("diff ")) {
      [file, hunk, size] = [{ path: "", hunks: [] }, undefined, 0];
      files.push(file);
    } else if (/^[0-9a-f]{40,}$/.test(line)) {
      if (commit) take(commit, files);
      [commit, files] = [line, []];
    }
  }

  let rest: Buffer[] = [];
  for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
    rest.push(chunk);
    if (!chunk.includes(LINE_FEED)) continue;
    const data = Buffer.concat(rest);
    let start = 0;
    for (let end = data.indexOf(LINE_FEED); end >= 0; end = data.indexOf(LINE_FEED, start)) {
      read(data, start, end);
      start = end + 1;
    }
    rest = [data.subarray(start)];
  }
  const [[status], stderr] = await ended;
  if (status !== 0) throw gitFailure(args, { status, stdout: "", stderr });
  take(commit, files);
}
