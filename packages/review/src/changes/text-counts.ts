import { isUtf8 } from "node:buffer";
import { unescape as unescapeUrl } from "node:querystring";

/** A phrase is this many words: enough to identify a passage, and few enough to survive rewrapping and small edits. */
export const PHRASE_WORDS = 3;

/** Scripts that are written without spaces count each sign as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}])+/gu;
/** What may name a file: a wikilink, a link in angle brackets, or a run of signs that has a dot or a slash in it. */
const NAME = /\[\[([^[\]|#\n]+)|<([^<>#\n]+)[#>]|[^\s()<>[\]"'`|#,]+/g;

/** How often each of some strings occurs. */
export type Counts = Map<string, number>;

export interface TextCounts {
  words: Counts;
  phrases: Counts;
  /** The files that it names, as `nameOf` gives them. */
  names: Counts;
}

function count(items: readonly string[]): Counts {
  const counts: Counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

export const total = (counts: Counts): number => [...counts.values()].reduce((sum, each) => sum + each, 0);

export const wordsIn = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/** The end of a path, without what links spell in different ways. A git host's address of a file ends in its path too. */
export const nameOf = (path: string): string =>
  path
    .trim()
    .toLowerCase()
    .replace(/^(?:\.{0,2}\/)+|^https?:\/\/.*?\/(?:blob|raw)\/[^/]+\//, "")
    .replace(/(?<=[^/])\.\w+\.?$/, "");

export function countText(bytes: Buffer | undefined): TextCounts {
  const text = bytes && !bytes.includes(0) ? bytes.toString(isUtf8(bytes) ? "utf8" : "latin1") : "";
  const words = wordsIn(text);
  const names = [...text.matchAll(NAME)].flatMap(
    ([whole, wikilink, bracketed]) => wikilink ?? bracketed ?? (/\w[./]\w|\/./.test(whole) ? whole : []),
  );
  return {
    words: count(words),
    phrases: count(words.slice(PHRASE_WORDS - 1).map((_, at) => words.slice(at, at + PHRASE_WORDS).join(" "))),
    names: count(names.map((name) => nameOf(unescapeUrl(name)))),
  };
}

/** What one text has more often than another. */
export function subtract(text: TextCounts, other: TextCounts): TextCounts {
  const more = (part: keyof TextCounts): Counts => {
    const counts: Counts = new Map();
    for (const [item, times] of text[part]) {
      const extra = times - (other[part].get(item) ?? 0);
      if (extra > 0) counts.set(item, extra);
    }
    return counts;
  };
  return { words: more("words"), phrases: more("phrases"), names: more("names") };
}
