/** A semicolon ends a claim, since each half can be true or false by itself. */
const ENDS = {
  claim: /[.!?;][)"'”’*_]{0,3}(?=\s)|[。！？]/g,
  sentence: /[.!?][)"'”’*_]{0,3}(?=\s)|(?![.!?])\p{Sentence_Terminal}/gu,
};
const ABBREVIATION = /(?:^|[\s(])(?:e\.?g|i\.?e|vs|cf|approx|incl|min|max|no|fig|dr|mrs?|z\.b|[a-z]\.[a-z])\.$/i;
const CODE_OR_LINK = /`[^`]{1,200}`|\[[^[\]]{1,200}\]\([^()]{0,500}\)|&\w{2,8};/g;

/**
 * Cuts markdown source into claims or whole sentences, each a substring of it. A tension's stored fingerprint is made
 * from two claims, so the cuts must not move, as those of `Intl.Segmenter` may with Node's version.
 */
export function sentencesOf(source: string, { whole = false }: { whole?: boolean } = {}): string[] {
  const masked = source.replace(CODE_OR_LINK, (span) => "X".repeat(span.length));
  const sentences: string[] = [];
  let start = 0;
  for (const match of masked.matchAll(whole ? ENDS.sentence : ENDS.claim)) {
    const end = match.index + match[0].length;
    if (ABBREVIATION.test(masked.slice(Math.max(0, end - 9), end))) continue;
    if (match[0] === "." && /^\s+\p{Ll}/u.test(masked.slice(end, end + 8))) continue;
    sentences.push(source.slice(start, end));
    start = end;
  }
  sentences.push(source.slice(start));
  return sentences.map((sentence) => sentence.trim()).filter((sentence) => sentence !== "");
}
