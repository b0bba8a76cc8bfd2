import { placesOfQuote } from "./quote-places.ts";

/** A quote among its lines. Lines and columns count from 1. */
export interface QuotedLines {
  line: number;
  column: number;
  /** The quote as the text has it. */
  quote: string;
  /** The whole lines that hold it. */
  text: string;
}

/** Finds a quote however it has been wrapped since. Of several places, it is the nearest to the line `near`. */
export function findQuote(file: string, quote: string, near = 1): QuotedLines | undefined {
  const source = file.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const [place] = placesOfQuote(source, quote).sort((a, b) => Math.abs(a.line - near) - Math.abs(b.line - near));
  if (!place) return undefined;
  const { offset, line, lastLine } = place;
  const text = source
    .split("\n", lastLine)
    .slice(line - 1)
    .join("\n");
  const start = offset - source.lastIndexOf("\n", offset) - 1;
  const last = [...text.slice(start).matchAll(/\S/g)][quote.replace(/\s+/g, "").length - 1]?.index ?? 0;
  return { line, column: start + 1, quote: text.slice(start, start + last + 1), text };
}
