import { escapeRegExp } from "@fieldwork/core";
export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  text: string;
}

/** A word keeps its hyphens, a version its dots and a flag its dashes. Any other mark is a token of its own. */
const TOKEN = /(?:(?<![\w-])--(?=[a-z]))?[\w\u00c0-\u052f]+(?:(?:-|(?<=\d)\.(?=\d))[\w\u00c0-\u052f]+)*|\S/g;
const WORD = /(?:(?<![\w-])--(?=[a-z]))?[\w\u00c0-\u052f]+(?:(?:-|(?<=\d)\.(?=\d))[\w\u00c0-\u052f]+)*/g;

export function tokensOf(text: string, pattern = TOKEN): Token[] {
  const tokens: Token[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text))
    tokens.push({ text: match[0], start: match.index, end: pattern.lastIndex });
  return tokens;
}

export const splitWords = (text: string): string[] => text.match(WORD) ?? [];
export const wordTokensOf = (text: string): Token[] => tokensOf(text, WORD);
export const isWord = (token: string): boolean => /[\w\u00c0-\u052f]/.test(token);
export const isFigure = (word: string): boolean =>
  /^v?\d[\d._]*[a-z]{0,3}$|^(?:two|three|four|five|six|seven|eight|nine|ten|twelve|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|april|june|july|august|september|october|november|december|daily|weekly|monthly|quarterly)$/i.test(
    word,
  );

/** Written as only a program would write it: `snake_case`, `camelCase`, `PascalCase` or `--flag`. */
export const isIdentifier = (word: string): boolean =>
  /[a-zA-Z]_+[a-zA-Z\d]|[a-z\d][A-Z][a-z]|[A-Z]{2}[a-z]{3}|[a-z]{2}[A-Z]|^--\w/.test(word);

/** An identifier, or words joined by hyphens, which are a name only where they stand as code. */
export const isCompound = (word: string): boolean => isIdentifier(word) || /[a-zA-Z]-\w|\w-[a-zA-Z]/.test(word);

/** The same for `max-size`, `max_size`, `maxSize` and `MAX_SIZE`. */
export const squashed = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export const partsOf = (name: string): string[] =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((part) => part.toLowerCase());

const FILLERS = new Set(
  splitWords(`a an the and or but if then else of to in on at by for from with as into is are be been it its this that these
  those you your we our they their can will may should would do does has have not no so than when which what how all any
  each also more see use using used via e g i s t
  const let var def fn func function async await return import export require new self class public private static pub
  type interface string str int number bool boolean void null nil none undefined true false https http www com org md`),
);

/** Grammar of English and of programming languages, which says nothing about what a line is about. */
export const isFiller = (word: string): boolean => FILLERS.has(word.toLowerCase());

/** Finds these tokens in a row, as whole words, however they are spaced or quoted. */
export function patternOf(phrase: string): RegExp {
  const tokens = tokensOf(phrase).map(({ text }) => text);
  const body = tokens.map((token) => (/["'`]/.test(token) ? "[\"'`]" : escapeRegExp(token))).join("\\s*");
  const [first = "", last = ""] = [tokens[0], tokens.at(-1)];
  return new RegExp(`${isWord(first) ? "(?<!\\w)" : ""}${body}${isWord(last) ? "(?!\\w|\\.\\d)" : ""}`);
}

/** Finds these whole words outside links. A link's words are left alone, since its address would still lead to the old thing. */
export function patternOfProse(words: string): RegExp {
  const body = escapeRegExp(words).replaceAll("'", "['’]").replace(/\s+/g, "\\s+");
  return new RegExp(`(?<![\\w/#-])${body}(?![\\w/]|[^[]*\\][([])`, "g");
}

/** FNV-1a of a line without its spaces, so that indenting it or aligning its table does not make it a new line. */
export function lineHash(line: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < line.length; at++) {
    const code = line.charCodeAt(at);
    if (code > 32) hash = Math.imul(hash ^ code, 0x01000193);
  }
  return hash >> 1;
}

export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

export function grouped<K, V>(pairs: Iterable<readonly [K, V]>): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const [key, value] of pairs) groups.get(key)?.push(value) ?? groups.set(key, [value]);
  return groups;
}

/** The one value that all agree on. */
export const sole = <T>(values: readonly T[]): T | undefined => (new Set(values).size === 1 ? values[0] : undefined);
