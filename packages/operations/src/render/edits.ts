import type { FileEdit } from "@fieldwork/core/diff/file-edit";
import { type HunkLine, headerOf, SIGNS } from "@fieldwork/core/diff/hunks";
import { visible } from "@fieldwork/core/diff/line-parts";
import { bold, changed, cyan, dim, green, red, withPlaces, workspacePlace, yellow } from "./terminal.ts";

/** One row of a file's edit. `line` is set where it shows one. */
export interface EditRow {
  text: string;
  line?: HunkLine;
}

/** The sign comes first, since a git host colours a diff by that. */
function renderLine({ op, before, after, parts }: HunkLine, width: number): string {
  const numbers = [before, after].map((number) => String(number ?? "").padStart(width)).join(" ");
  const words = parts.map(({ text, is }) => (is === "changed" ? changed(text, op) : text)).join("");
  const lead = `${SIGNS[op]} ${numbers} │`;
  return op === "keep" ? `${dim(lead)} ${words}` : (op === "add" ? green : red)(`${lead} ${words}`);
}

export function editRows(file: FileEdit): EditRow[] {
  const { path, from, status, added, removed, notes, hunks, omitted } = file;
  const numbers = hunks.flatMap(({ lines }) => lines.map(({ before = 0, after = 0 }) => Math.max(before, after)));
  const width = String(Math.max(0, ...numbers)).length;
  const paths = (from === undefined ? [path] : [from, path]).map(visible);
  const name = paths.map((file) => workspacePlace({ file })).join(" → ");
  return [
    { text: `${status} ${bold(name)}${added + removed > 0 ? dim(` (+${added} −${removed})`) : ""}` },
    ...notes.map((note) => ({ text: yellow(note) })),
    ...hunks.flatMap((hunk) => [
      { text: cyan(headerOf(hunk)) },
      ...hunk.lines.map((line) => ({ text: renderLine(line, width), line })),
    ]),
    ...(omitted
      ? [{ text: `${yellow(omitted.what)} See: ${withPlaces(omitted.command, paths, workspacePlace)}` }]
      : []),
  ];
}
