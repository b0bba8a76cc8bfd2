import { memo } from "@fieldwork/core";
import { textTerms } from "@fieldwork/store/index/search-terms";
import { isNegation, lowerWords, STOP_WORDS, sentencesOf } from "@fieldwork/text";
import type { SearchPassage } from "./passages.ts";

/** One sentence or list item of a passage. */
export interface WrittenSentence {
  text: string;
  /** In the note's text, from 1. */
  line: number;
  /** In order, without grammar and negations. */
  terms: string[];
  isDenial: boolean;
}

const MOST_TERMS = 60;
const denies = (word: string): boolean => isNegation(word) || word === "avoid";

const known = new WeakMap<SearchPassage, WrittenSentence[]>();

export const sentencesIn = (passage: SearchPassage): WrittenSentence[] => memo(known, passage, () => split(passage));

function split({ text: whole, line }: SearchPassage): WrittenSentence[] {
  const items = whole.replace(/^#+ .*/, "").split(/\n(?=[ \t]*(?:[-*|]|\d+\.) )|\n\n/);
  return items
    .flatMap((item) => sentencesOf(item, { whole: true }))
    .map((text) => {
      const words = lowerWords(text.replace(/\]\([^()]*\)|^\d+\. /g, " "));
      return {
        text,
        line: line + whole.slice(0, whole.indexOf(text)).split("\n").length - 1,
        terms: textTerms(words.filter((word) => !STOP_WORDS.has(word) && !denies(word)).join(" ")).slice(0, MOST_TERMS),
        isDenial: words.filter(denies).length % 2 === 1,
      };
    });
}

/** The share of a sentence's terms that another has, in any order. */
export const shareOf = ({ terms }: WrittenSentence, other: WrittenSentence): number =>
  terms.filter((term) => other.terms.includes(term)).length / (terms.length || 1);

/** Whether `old` has all the terms of a sentence in the same order, and not many more. */
export function hasWordingOf({ terms }: WrittenSentence, old: WrittenSentence): boolean {
  let at = 0;
  for (const term of old.terms) if (term === terms[at]) at++;
  return terms.length > 1 && at === terms.length && old.terms.length <= 1.5 * terms.length;
}
