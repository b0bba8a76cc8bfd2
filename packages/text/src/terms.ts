import { stemmer } from "stemmer";
import { STOP_WORDS, WEAK_WORDS } from "./stop-words.ts";
import { ASCII_WORD, isAscii, lowerWords, wordPatternFor } from "./words.ts";

export interface Word {
  /** As written. */
  text: string;
  lower: string;
  start: number;
  end: number;
  /** The form that words are compared in. Absent when the word carries no subject matter. */
  term?: string;
}

/** Everyday verbs of rules that mean the same, so that a rewording is not taken for another subject. */
const SYNONYMS = new Map(
  [
    "keep kept retain retention preserve",
    "delete remove purge erase",
    "start begin began commence",
    "send sent transmit",
    "show shown display",
    "write written wrote",
    "run ran",
    "take taken took",
    "make made",
    "hold held",
    "build built",
    "pay paid",
    "give given",
    "choose chose chosen",
    "happen occur",
    "approve approval",
    "deploy deployment",
    "respond response reply",
  ].flatMap((line) => {
    const stems = line.split(" ").map(stemmer);
    return stems.map((stem) => [stem, stems[0] ?? stem] as const);
  }),
);

const withoutClitic = (lower: string): string => lower.replace(/['’](?:s|re|ve|ll|d|m)$/, "");

/** Undefined for a stop word. */
export function stemOf(lower: string): string | undefined {
  const bare = withoutClitic(lower);
  return STOP_WORDS.has(bare) || /n['’]t$/.test(bare) ? undefined : stemmer(bare);
}

/** For matching a request, a keyword or a rule, in which a number or a preposition may matter. */
export const stemsOf = (text: string): string[] => lowerWords(text).flatMap((word) => stemOf(word) ?? []);

/** The stem of a word that names a subject. Synonyms share one. */
export function termOf(lower: string): string | undefined {
  const bare = withoutClitic(lower);
  const stem = bare.length < 2 || WEAK_WORDS.has(bare) || /^\d/.test(bare) ? undefined : stemOf(bare);
  return stem && (SYNONYMS.get(stem) ?? stem);
}

type Spelling = Pick<Word, "text" | "lower" | "term">;

/** A field repeats its words endlessly. Keeping each once saves stemming it again, and a copy at every use. */
const spellings = new Map<string, Spelling>();
const SPELLINGS_KEPT = 500_000;

function spellingOf(text: string): Spelling {
  const known = spellings.get(text);
  if (known) return known;
  if (spellings.size >= SPELLINGS_KEPT) spellings.clear();
  const lower = text.toLowerCase();
  const spelling = { text, lower, term: termOf(lower) };
  spellings.set(text, spelling);
  return spelling;
}

/** Each word with its place and its term. Scripts written without spaces are read as overlapping pairs of characters. */
export function wordsOf(source: string): Word[] {
  const [words, pattern]: [Word[], RegExp] = [[], wordPatternFor(source)];
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    if (match[2]) continue;
    const { text, lower, term } = spellingOf(match[1] ?? match[0]);
    words.push({ text, lower, start: match.index, end: pattern.lastIndex, term });
  }
  return words;
}

export function termsIn(words: Pick<Word, "term">[]): string[] {
  const terms: string[] = [];
  for (const { term } of words) if (term !== undefined) terms.push(term);
  return terms;
}

export function termsOf(text: string): string[] {
  return termsIn(isAscii(text) ? (text.match(ASCII_WORD) ?? []).map(spellingOf) : wordsOf(text));
}
