import { FieldworkError, type Position } from "@fieldwork/core/errors";
import { LIMITS } from "@fieldwork/core/limits";

/** A fault in one file, at a place in it. The caller knows which file. */
export class FormatError extends FieldworkError {
  readonly problem: string;

  constructor(problem: string, message: string, at: Position, hint?: string) {
    super("VALIDATION_ERROR", message, { line: at.line, column: at.column, hint });
    this.problem = problem;
  }
}

export const TOP: Position = { line: 1, column: 1 };

// The byte order mark is kept, so that an edit can write it back.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function decode(bytes: Uint8Array | string): string {
  if (Buffer.byteLength(bytes) > LIMITS.fileBytes) {
    throw new FormatError(
      "too-large",
      `The file is larger than ${LIMITS.fileBytes / 2 ** 20} MB.`,
      TOP,
      "Split it into smaller notes.",
    );
  }
  try {
    return typeof bytes === "string" ? bytes : utf8.decode(bytes);
  } catch {
    throw new FormatError("not-utf8", "The file is not UTF-8 text.", TOP, "Save it as UTF-8 in your editor.");
  }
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
