import { stemmer } from "stemmer";

/** Bounds the time spent on a huge text. */
const MAX_CHARS = 16_384;

/** Scripts written without spaces are read a character at a time. A number keeps its separators. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{N}+(?:[.,]\p{N}+)*|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}])+/gu;

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

const FUNCTION_WORDS = wordSet(`
  a about all also always am an and any are as at be been being but by can could d did do does each every for from had
  has have he her his how i if in into is it its just ll m may me might must my neither never no nor not of on onto or
  our re s shall she should so some such than that the their them then there these they this those to us ve via was we
  were what when where which while who whom why will with would you your
`);

/** Lower-case words in order, with negative contractions spelt out. */
export function wordsOf(text: string): string[] {
  const plain = text
    .trimStart()
    .slice(0, MAX_CHARS)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\b(?:can['’]t|cannot)\b/g, "can not")
    .replace(/\b(?:won|shan)['’]t\b/g, "will not")
    .replace(/n['’]t\b/g, " not");
  return plain.match(WORD) ?? [];
}

export function contentStems(words: string[]): string[] {
  // The stemmer's patterns backtrack, and nothing this long is an English word.
  return words.filter((word) => !FUNCTION_WORDS.has(word)).map((word) => (word.length > 40 ? word : stemmer(word)));
}
