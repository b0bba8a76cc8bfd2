/** A word list, written as one string. */
export function wordSet(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const LETTER = String.raw`(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])`;
/** In a script without spaces it matches each character. Group 1 is the pair that starts there, and group 2 a run's last. */
const WORD = new RegExp(`(?=(${UNSPACED}{2})).|(${UNSPACED})|${LETTER}{1,60}(?:['’][a-z]{1,2})?`, "giu");
/** What `WORD` matches in a text that is all ASCII, several times faster. */
export const ASCII_WORD = /[a-z\d]{1,60}(?:'[a-z]{1,2})?/gi;

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

export const wordPatternFor = (text: string): RegExp => (isAscii(text) ? ASCII_WORD : WORD);

/** Bounds the time spent on a huge text. */
const MOST_CHARS = 16_384;

/** The words of a text's first `MOST_CHARS`, in one case and one Unicode form. */
export function lowerWords(text: string): string[] {
  const folded = text.trimStart().slice(0, MOST_CHARS).normalize("NFKC").toLowerCase();
  return folded.match(wordPatternFor(folded)) ?? [];
}

/** The local models read English. They find any two texts in another script alike. */
export function isLatin(text: string): boolean {
  return isAscii(text) || text.replace(/[^a-z]/gi, "").length >= 0.9 * text.replace(/\P{L}/gu, "").length;
}

/** The start of `text`, cut at a word. */
export function head(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const space = text.lastIndexOf(" ", chars);
  return text.slice(0, space > chars / 2 ? space : chars).replace(/[\ud800-\udbff]$/, "");
}

/** A short extract in quotation marks, for a why. */
export function extract(text: string, chars = 90): string {
  const start = head(text, chars);
  return `“${start.replace(/[.,;:]$/, "")}${start === text ? "" : "…"}”`;
}
