import { LIMITS, type Records } from "@fieldwork/core";
import { countsIn } from "@fieldwork/store/index/search";
import { queryTerms } from "@fieldwork/store/index/search-terms";
import { head, STOP_WORDS } from "@fieldwork/text";

export interface Query {
  text: string;
  /** Its words without grammar, unless it has no others. */
  terms: string[];
  /** Its quoted phrases, flags and names from code, as `folded` gives them. */
  exact: string[];
  /** It is one word, or nothing but quoted phrases, flags and names. */
  isLookup: boolean;
}

/** Of a pasted text only the start counts. */
const MOST_CHARS = 2000;
const QUOTED = /"([^"]+)"|“([^”]+)”|`([^`]+)`/g;
/** `--flag`, `.env`, `snake_case`, `camelCase`, `file.ext`, `a::b`, `call()` and `a/b/c`, which nobody types by way of paraphrase. */
const NAME = /^(?:--?|\.)[a-z]|[a-zA-Z\d]_[a-zA-Z\d]|^[a-z]{2,}[A-Z][a-z]|\w\w\.[a-z]{2}|\w::\w|\w\(\)|\w\/[\w.-]+\/\w/;
const PUNCTUATION = /^[(['‘]+|(?<![.,;:!?'’\]])[.,;:!?'’\]]+$/g;

/** Case, emphasis and line wrapping do not count in an exact match. */
export const folded = (text: string): string =>
  text.normalize().toLowerCase().replace(/[*`]/g, "").replaceAll("’", "'").replace(/\s+/g, " ").trim();

export function parseQuery(typed: string): Query {
  let text = head(typed.trim(), MOST_CHARS);
  while (queryTerms(text).length > LIMITS.searchTerms) text = head(text, Math.floor(0.9 * text.length));
  const phrases = [...text.matchAll(QUOTED)].map((match) => match.slice(1).join(""));
  const words = text
    .replace(QUOTED, " ")
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => word.replace(PUNCTUATION, ""));
  const names = words.filter((word) => word.length < 200 && NAME.test(word));
  const isGrammar = (word: string): boolean =>
    STOP_WORDS.has(word.toLowerCase().replace(/(?:n['’]t|['’]\w{1,2})$/, ""));
  const telling = queryTerms([...phrases, ...words.filter((word) => !isGrammar(word))].join(" "));
  const isOneWord = words.length + phrases.length === 1;
  return {
    text,
    terms: telling.length > 0 ? telling : queryTerms(text),
    exact: [...new Set([...phrases, ...(isOneWord && /\w-\w/.test(text) ? words : names)].map(folded))].filter(
      (each) => queryTerms(each).length > 0,
    ),
    isLookup: isOneWord || names.length === words.length,
  };
}

/** A word that more than this share of the notes have, such as the project's name, tells none of them apart. */
const EVERYWHERE = 0.6;

/** The question as it was asked and, if that differs, without the words that are everywhere. Its meaning is the mean of these. */
export function wordingsOf({ text, terms }: Query, records: Records): string[] {
  const { documents, holders } = countsIn(records, terms);
  const common = new Set(terms.filter((_, at) => (holders[at] ?? 0) > EVERYWHERE * documents));
  if (common.size === 0 || common.size === terms.length) return [text];
  const isCommon = (word: string): boolean =>
    queryTerms(word).length > 0 && queryTerms(word).every((term) => common.has(term));
  return [
    text,
    text
      .split(/\s+/)
      .filter((word) => !isCommon(word))
      .join(" "),
  ];
}
