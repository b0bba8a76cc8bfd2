/** Decodes one character per byte, so that lines which are not UTF-8 survive unchanged. */
const BYTES = "latin1";
const ENDS = /^(\xEF\xBB\xBF)?(.*?)(\r?\n?)$/s;

interface Line {
  /** A byte order mark, or nothing. */
  start: string;
  text: string;
  end: string;
}

function linesOf(content: Buffer): Line[] {
  return content
    .toString(BYTES)
    .split(/(?<=\n)/)
    .map((line) => {
      const [, start = "", text = "", end = ""] = ENDS.exec(line) ?? [];
      return { start, text, end };
    });
}

const bytesOf = (text: string): string => Buffer.from(text.replace(/^\uFEFF/, "")).toString(BYTES);
const textOf = (bytes: string): string => Buffer.from(bytes, BYTES).toString();

export interface LineEdit {
  /** From 1. */
  line: number;
  from: string;
  to: string;
}

/**
 * Replaces one line, or several in a row, and keeps every other byte. A `to` of null removes them. If they have moved, they are
 * found by their text, which must be unique. Returns undefined if they are not found.
 */
export function replaceLine(
  content: Buffer,
  { line, from, to }: Omit<LineEdit, "to"> & { to: string | null },
): Buffer | undefined {
  const [lines, wanted] = [linesOf(content), bytesOf(from).split("\n")];
  const alike = [...lines.keys()].filter((at) => wanted.every((text, below) => lines[at + below]?.text === text));
  const at = alike.find((each) => each === line - 1) ?? (alike.length === 1 ? alike[0] : undefined);
  if (at === undefined) return undefined;
  const [{ start = "" } = {}, { end = "" } = {}] = [lines[at], lines[at + wanted.length - 1]];
  const text = bytesOf(to ?? "").replaceAll("\n", lines[0]?.end || "\n");
  lines.splice(at, wanted.length, { start, text, end: to === null ? "" : end });
  return Buffer.from(lines.map(({ start, text, end }) => start + text + end).join(""), BYTES);
}

/** The lines that were replaced, if nothing else differs. */
export function replacedLines(before: Buffer, after: Buffer): LineEdit[] | undefined {
  const [old, now] = [linesOf(before), linesOf(after)];
  if (old.length !== now.length || old.some(({ start, end }, at) => start !== now[at]?.start || end !== now[at].end))
    return undefined;
  return old.flatMap(({ text }, at) =>
    text === now[at]?.text ? [] : { line: at + 1, from: textOf(text), to: textOf(now[at]?.text ?? "") },
  );
}
