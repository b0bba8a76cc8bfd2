import { relative, resolve, sep } from "node:path";
import { type DriftEvidence, escapeRegExp, placeOf } from "@fieldwork/core";

/**
 * Styles are marked with Unicode noncharacters and become escape codes only on the way out, after every control
 * character has been replaced. So no note, name or commit message can drive the terminal, whichever renderer shows it.
 */
const CODES = ["0", "1", "2", "31", "32", "33", "36", "7", "27", "7", "27"];
const mark = (index: number): string => String.fromCharCode(0xfdd0 + index);
const style =
  (index: number) =>
  (text: string): string =>
    `${mark(index)}${text}${mark(0)}`;

export const [bold, dim, red, green, yellow, cyan] = [style(1), style(2), style(3), style(4), style(5), style(6)];

/** Changed words are in reverse video, or without colours between git's brackets. */
export const changed = (text: string, op: string): string =>
  op === "add" ? `${mark(7)}${text}${mark(8)}` : `${mark(9)}${text}${mark(10)}`;

/** Paths are marked too, since only a terminal has a current folder. A pull request or a page shows them as they are. */
const [FROM_TOP, FROM_WORKSPACE, PATH_END, NEEDS_WORKSPACE] = [mark(11), mark(12), mark(13), mark(14)];
const PATHS = new RegExp(`([${FROM_TOP}${FROM_WORKSPACE}])([^${FROM_TOP}-${PATH_END}]*)${PATH_END}`, "g");

const placeFrom =
  (base: string) =>
  ({ file, line }: Pick<DriftEvidence, "file" | "line">): string =>
    placeOf({ file: base + file + PATH_END, line });

/** `path:line` as it opens from the reader's folder, for a file named from the repository's top or from the workspace. */
export const [repositoryPlace, workspacePlace] = [placeFrom(FROM_TOP), placeFrom(FROM_WORKSPACE)];

/** Marks these files wherever a ready-made sentence or command names them. */
export function withPlaces(text: string, files: readonly string[], place: typeof workspacePlace): string {
  const names = files.map(escapeRegExp).join("|");
  return names ? text.replace(new RegExp(`(?<=[ '])(?:${names})(?![^ ':,])`, "g"), (file) => place({ file })) : text;
}

/** A command to suggest. Where there is no workspace yet, `fieldwork init` goes before it. */
export const afterInit = (command: string): string => NEEDS_WORKSPACE + command;

/** The reader's folder, and those above it that paths start from. */
export interface Surroundings {
  here: string;
  top: string;
  workspace: string | undefined;
}

export function seenFrom({ here, top, workspace }: Surroundings, text: string): string {
  return text.replaceAll(NEEDS_WORKSPACE, workspace ? "" : "fieldwork init && ").replace(PATHS, (_, base, path) => {
    const start = base === FROM_TOP ? top : (workspace ?? top);
    return start === here ? path : relative(here, resolve(start, path)).replaceAll(sep, "/") || ".";
  });
}

const MARKS = /[\uFDD0-\uFDE2]/g;
const indexOf = (marker: string): number => marker.charCodeAt(0) - 0xfdd0;

export function toTerminal(text: string, stream: NodeJS.WriteStream): string {
  const safe = aligned(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\uFFFD");
  const coloured = stream.isTTY && stream.hasColors();
  const escaped = (marker: string): string => (indexOf(marker) < CODES.length ? `\x1b[${CODES[indexOf(marker)]}m` : "");
  return coloured ? safe.replace(MARKS, escaped) : unstyled(safe);
}

export const unstyled = (text: string): string =>
  aligned(text).replace(MARKS, (marker) => ["{+", "+}", "[-", "-]"][indexOf(marker) - 7] ?? "");
const visibleLength = (text: string): number => unstyled(text).length;

/** Wraps text to the terminal. `lead` goes before its first line, and the others line up after it. */
export function wrapped(lead: string, text: string): string {
  const indent = visibleLength(lead);
  const width = Math.max(Math.min(process.stdout.columns || 100, 110) - indent, 20);
  const lines = [""];
  // A command stays on one line, so that it can be copied.
  for (const word of text.match(/`fieldwork [^`\n]{1,60}`\S*|\S+/g) ?? []) {
    const line = lines.pop() ?? "";
    lines.push(
      ...(line === ""
        ? [word]
        : visibleLength(line) + 1 + visibleLength(word) > width
          ? [line, word]
          : [`${line} ${word}`]),
    );
  }
  return lead + lines.join(`\n${" ".repeat(indent)}`);
}

/** A table is laid out on the way out too, since only then is it known how long its paths are. */
const [TABLE, NEXT_CELL, NEXT_ROW, TABLE_END] = [mark(15), mark(16), `${mark(17)}\n`, mark(18)];
const TABLES = new RegExp(`${TABLE}([^${TABLE}${TABLE_END}]*)${TABLE_END}`, "g");

export const table = (rows: readonly (readonly string[])[], indent = ""): string =>
  rows.length > 0 ? TABLE + rows.map((row) => indent + row.join(NEXT_CELL)).join(NEXT_ROW) + TABLE_END : "";

function aligned(text: string): string {
  return text.replace(TABLES, (_, cells: string) => {
    const rows = cells.split(NEXT_ROW).map((row) => row.split(NEXT_CELL));
    const widths: number[] = [];
    for (const row of rows)
      for (const [at, cell] of row.entries()) widths[at] = Math.min(Math.max(widths[at] ?? 0, visibleLength(cell)), 70);
    const padded = (cell: string, at: number): string =>
      cell + " ".repeat(Math.max((widths[at] ?? 0) - visibleLength(cell), 0));
    return rows.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
  });
}

export const minuteOf = (at: string): string => `${at.slice(0, 16).replace("T", " ")} UTC`;

/** Joins the parts that are there. */
export const lines = (...parts: (string | false | undefined | null)[]): string =>
  parts.filter((part) => typeof part === "string" && part !== "").join("\n");

/** The first `most` items as `render` shows them, and then how many more there are. */
export function firstFew<Item>(
  items: readonly Item[],
  most: number,
  render: (item: Item, at: number, all: readonly Item[]) => string,
  where = "",
): string[] {
  const rest = items.length - most;
  return [...items.slice(0, most).map(render), ...(rest > 0 ? [`  and ${rest} more${where && `, ${where}`}`] : [])];
}

export const paragraphs = (...parts: (string | false | undefined | null)[]): string =>
  parts.filter((part) => typeof part === "string" && part !== "").join("\n\n");
