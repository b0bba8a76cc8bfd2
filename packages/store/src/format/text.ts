import { isUtf8 } from "node:buffer";
import { FieldworkError, LIMITS, MiB, type Position, TOP } from "@fieldwork/core";

/** A fault at a position in a file. The caller adds the file's path. */
export class FormatError extends FieldworkError {
  constructor(
    readonly problem: string,
    message: string,
    at: Position,
    hint?: string,
  ) {
    super("VALIDATION_ERROR", message, { line: at.line, column: at.column, hint });
  }
}

export const invalidYaml = (message: string, at: Position, hint: string): FormatError =>
  new FormatError("invalid-yaml", message, at, hint);

/** What `read` gives, or undefined if it throws a `FormatError`. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof FormatError) return undefined;
    throw error;
  }
}

// The byte order mark is kept, so that an edit can write it back.
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** The first bytes of the blobs that git filters store in place of a file. */
const FILTERS = [
  ["Git LFS", "version https://git-lfs.github.com/spec/"],
  ["git-crypt", "\0GITCRYPT"],
] as const;

/** Decodes UTF-8, or throws a `FormatError` that says what else the bytes are. `what` names the text in it. */
export function decode(bytes: Uint8Array | string, what = "The file", limit: number = LIMITS.fileBytes): string {
  if (Buffer.byteLength(bytes) > limit)
    throw new FormatError(
      "too-large",
      `${what} is larger than ${limit / MiB} MB.`,
      TOP,
      "Split it into smaller parts.",
    );
  if (typeof bytes === "string") return bytes;
  const opening = Buffer.from(bytes.subarray(0, 64)).toString("latin1");
  const [filter] = FILTERS.find(([, mark]) => opening.startsWith(mark)) ?? [];
  if (filter)
    throw new FormatError(
      "filtered",
      `Git holds this file through ${filter}, so its text cannot be read.`,
      TOP,
      "Exempt notes with `-filter` in .gitattributes, then run `git add --renormalize .` and commit.",
    );
  // UTF-16 with no byte order mark can be valid UTF-8, with a zero beside every letter.
  if (isUtf8(bytes) && !bytes.subarray(0, 2).includes(0)) return utf8.decode(bytes);
  throw new FormatError("not-utf8", `${what} is not UTF-8 text.`, TOP, "Save it as UTF-8 in your editor.");
}

export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function lineEndingOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** Finds the line and column of offsets in one text. */
export function positionsIn(text: string, firstLine = 1): (offset: number) => Position {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + firstLine, column: offset - (starts[low] ?? 0) + 1 };
  };
}
