import { expect, test } from "vitest";
import { STOP_WORDS, WEAK_WORDS } from "./stop-words.ts";
import { stemsOf, termsOf, wordsOf } from "./terms.ts";
import { extract, head, isLatin, lowerWords } from "./words.ts";

test("a word keeps its place and its spelling, and only a subject has a term", () => {
  expect(wordsOf("Don't ship Ann’s 3 Builds")).toEqual([
    { text: "Don't", lower: "don't", start: 0, end: 5, term: undefined },
    { text: "ship", lower: "ship", start: 6, end: 10, term: "ship" },
    { text: "Ann’s", lower: "ann’s", start: 11, end: 16, term: "ann" },
    { text: "3", lower: "3", start: 17, end: 18, term: undefined },
    { text: "Builds", lower: "builds", start: 19, end: 25, term: "build" },
  ]);
});

test("terms join endings and synonyms, and are the same on the path for ASCII", () => {
  expect(termsOf("The logs are retained")).toEqual(termsOf("a log is kept"));
  expect(termsOf("It's the team's builds — twice")).toEqual(termsOf("It's the team's builds - twice"));
});

test("stems keep the numbers and prepositions that terms leave out", () => {
  expect(stemsOf("Don't roll out the 3 releases")).toEqual(["roll", "out", "3", "releas"]);
  expect(termsOf("Don't roll out the 3 releases")).toEqual(["roll", "releas"]);
  expect([...STOP_WORDS].filter((word) => WEAK_WORDS.has(word))).toEqual([]);
});

test("a script without spaces gives pairs as terms, and characters as words", () => {
  expect(termsOf("東京都 ok")).toEqual(["東京", "京都", "ok"]);
  expect(lowerWords("東京都 ＯＫ Cafe\u0301")).toEqual(["東", "京", "都", "ok", "café"]);
  expect([isLatin("東京都 ok"), isLatin("A naïve reading of the rule")]).toEqual([false, true]);
});

test("a text is shortened at a word, and never inside a character", () => {
  expect(head("one two three", 9)).toBe("one two");
  expect(head("😀😀😀", 3)).toBe("😀");
  expect([extract("Short."), extract("one two, three", 9)]).toEqual(["“Short”", "“one two…”"]);
});
