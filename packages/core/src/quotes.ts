import { withoutWhitespace } from "./tensions.ts";

/** Where a quote stands in a text. Lines and columns count from 1. */
export interface QuotePlace {
  line: number;
  column: number;
  /** The quote as the text has it. */
  quote: string;
  /** The whole lines that hold it. */
  text: string;
}

/** Finds a quote however it has been wrapped since. Of several places, it is the nearest to the line `near`. */
export function findQuote(source: string, quote: string, near = 1): QuotePlace | undefined {
  const lines = source.replace(/^\uFEFF/, "").split(/\r?\n/);
  const squeezed = lines.map(withoutWhitespace);
  const [all, wanted] = [squeezed.join(""), withoutWhitespace(quote)];
  let best: { first: number; skipped: number } | undefined;
  let [first, passed] = [0, 0];
  for (let at = wanted ? all.indexOf(wanted) : -1; at >= 0; at = all.indexOf(wanted, at + wanted.length)) {
    for (; passed + (squeezed[first]?.length ?? Infinity) <= at; first++) passed += squeezed[first]?.length ?? 0;
    if (best && Math.abs(first + 1 - near) >= Math.abs(best.first + 1 - near)) {
      if (first + 1 >= near) break;
    } else best = { first, skipped: at - passed };
  }
  if (!best) return undefined;
  let last = best.first;
  for (let left = best.skipped + wanted.length; left > (squeezed[last]?.length ?? Infinity); last++)
    left -= squeezed[last]?.length ?? 0;
  const text = lines.slice(best.first, last + 1).join("\n");
  // A letter with its accents is one character once it is composed.
  const marks = [...text.matchAll(/\S\p{M}*/gu)].flatMap(({ 0: mark, index }) =>
    Array.from({ length: mark.normalize().length }, () => ({ start: index, end: index + mark.length })),
  );
  const [start = 0, end] = [marks[best.skipped]?.start, marks[best.skipped + wanted.length - 1]?.end];
  return { line: best.first + 1, column: start + 1, quote: text.slice(start, end), text };
}
