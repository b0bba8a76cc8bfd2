const ABBREVIATION =
  /(?:^|[\s(])(?:e\.?g|i\.?e|vs|cf|approx|incl?|ltd|corp|min|max|no|fig|dr|mrs?|z\.b|[a-z]\.[a-z])\.\s*$/i;
const CODE_OR_LINK = /`[^`]{1,200}`|\[\[[^[\]]{1,200}\]\]|\[[^[\]]{1,200}\]\([^()]{0,500}\)|&\w{2,8};|[!?](?=[\w=])/g;
/** The segmenter's time grows with the square of what it is given. */
const WINDOW_CHARS = 4000;

let segmenter: Intl.Segmenter | undefined;

/** Keeps its length. Markup hides no end of a sentence in it, and makes none. */
function masked(source: string, whole: boolean): string {
  const prose = source
    .replace(CODE_OR_LINK, (span) => "X".repeat(span.length))
    .replace(/(?<=[.!?;][)"'”’]{0,2})[*_]+/g, (marks) => ")".repeat(marks.length))
    .replace(/\s/g, " ");
  return whole ? prose : prose.replace(/;(?=[)"'”’]{0,3} )/g, "!");
}

/**
 * Cuts markdown source into claims or whole sentences, each a substring of it. A semicolon ends a claim, since each half
 * can be true or false by itself.
 */
export function sentencesOf(source: string, { whole = false }: { whole?: boolean } = {}): string[] {
  segmenter ??= new Intl.Segmenter("en", { granularity: "sentence" });
  const prose = masked(source, whole);
  const sentences: string[] = [];
  let start = 0;
  for (let at = 0; at < prose.length; ) {
    const segment = segmenter.segment(prose.slice(at, at + WINDOW_CHARS)).containing(0)?.segment ?? " ";
    at += segment.length;
    if (at < prose.length && (segment.length === WINDOW_CHARS || ABBREVIATION.test(segment.slice(-12)))) continue;
    sentences.push(source.slice(start, at).trim());
    start = at;
  }
  return sentences.filter((sentence) => sentence !== "");
}
