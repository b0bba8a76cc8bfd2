/** Where a quote stands in a text. Lines count from 1. */
export interface QuotePlace {
  offset: number;
  line: number;
  lastLine: number;
}

/** Every place of a quote in a text, however either is wrapped. */
export function placesOfQuote(text: string, quote: string): QuotePlace[] {
  const wanted = quote.replace(/\s+/g, "");
  const solid: { offset: number; line: number }[] = [];
  for (let [offset, line] = [0, 1]; offset < text.length; offset++) {
    if (text[offset] === "\n") line++;
    else if (/\S/.test(text.charAt(offset))) solid.push({ offset, line });
  }
  return indexesOf(text.replace(/\s+/g, ""), wanted).flatMap((at) => {
    const [first, last] = [solid[at], solid[at + wanted.length - 1]];
    return first && last ? { ...first, lastLine: last.line } : [];
  });
}

export function indexesOf(text: string, part: string): number[] {
  const found: number[] = [];
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + part.length)) found.push(at);
  return found;
}

/** The place of a quote that is nearest to a line. */
export function nearestPlace(text: string, quote: string, near = 1): QuotePlace | undefined {
  const distance = ({ line, lastLine }: QuotePlace): number => Math.max(0, line - near, near - lastLine);
  return placesOfQuote(text, quote).sort((a, b) => distance(a) - distance(b))[0];
}

/** A quote among its lines. Lines and columns count from 1. */
export interface QuotedLines {
  line: number;
  column: number;
  /** The quote as the text has it. */
  quote: string;
  /** The whole lines that hold it. */
  text: string;
}

/** What stands before a quote in its lines, and what after it. */
export function aroundQuote({ text, column, quote }: Omit<QuotedLines, "line">): [before: string, after: string] {
  return [text.slice(0, column - 1), text.slice(column - 1 + quote.length)];
}

/** Finds a quote however it has been wrapped since. Of several places, it is the nearest to the line `near`. */
export function findQuote(file: string, quote: string, near = 1): QuotedLines | undefined {
  const source = file.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const place = nearestPlace(source, quote, near);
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
