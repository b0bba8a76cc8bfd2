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

const MARKS = /[\uFDD0-\uFDDA]/g;
const indexOf = (marker: string): number => marker.charCodeAt(0) - 0xfdd0;

export function toTerminal(text: string, stream: NodeJS.WriteStream): string {
  const safe = text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\uFFFD");
  const coloured = stream.isTTY && stream.hasColors();
  return coloured ? safe.replace(MARKS, (marker) => `\x1b[${CODES[indexOf(marker)]}m`) : unstyled(safe);
}

export const unstyled = (text: string): string =>
  text.replace(MARKS, (marker) => ["{+", "+}", "[-", "-]"][indexOf(marker) - 7] ?? "");
const visibleLength = (text: string): number => unstyled(text).length;

/** Wraps text to the terminal. `lead` goes before its first line, and the others line up after it. */
export function wrapped(lead: string, text: string): string {
  const indent = visibleLength(lead);
  const width = Math.max(Math.min(process.stdout.columns || 100, 110) - indent, 20);
  const lines = [""];
  for (const word of text.split(/\s+/).filter(Boolean)) {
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

export function table(rows: readonly (readonly string[])[], indent = ""): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.min(Math.max(widths[at] ?? 0, visibleLength(cell)), 70);
  const padded = (cell: string, at: number): string =>
    cell + " ".repeat(Math.max((widths[at] ?? 0) - visibleLength(cell), 0));
  return rows.map((row) => (indent + row.map(padded).join("  ")).trimEnd()).join("\n");
}

/** Joins the parts that are there. */
export const lines = (...parts: (string | false | undefined | null)[]): string =>
  parts.filter((part) => typeof part === "string" && part !== "").join("\n");
export const paragraphs = (...parts: (string | false | undefined | null)[]): string =>
  parts.filter((part) => typeof part === "string" && part !== "").join("\n\n");
