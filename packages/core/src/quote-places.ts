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
