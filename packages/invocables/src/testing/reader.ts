/** The numbered passages and lines of code in a request on a cluster. */
export function passagesIn(prompt: string): { passage: number; quote: string }[] {
  const pages: Record<string, unknown> = JSON.parse(prompt.replace(/^<data>|<\/data>$/g, ""));
  return Object.values(pages)
    .flat()
    .flatMap((line) => {
      const [, number, quote] = /^\[(\d+)\] (?:Code in \S+: )?(.*)/s.exec(String(line)) ?? [];
      return quote ? { passage: Number(number), quote } : [];
    });
}

/** Scripts a model's reply on a cluster: it reports each of these pairs of quotes that it is shown. */
export function conflictsAmong(prompt: string, pairs: string[][], why = "They cannot both hold."): object[] {
  const shown = passagesIn(prompt);
  return pairs.flatMap((pair) => {
    const [first, second] = pair.map((quote) => {
      const holder = shown.find((each) => each.quote.includes(quote));
      return holder && { passage: holder.passage, quote, mended: "" };
    });
    return first && second ? { first, second, right: "unknown", why } : [];
  });
}
