import { AUXILIARIES, termsIn, termsOf, type Word } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import { IMPERATIVE } from "../notes/rulings.ts";
import type { Claim } from "./claims.ts";

/** Verbs that only say where a thing is or how it is made. Any of them can stand for another. */
export const PLACING = new Set(
  termsOf(`use run host store keep write build define live stay remain hold put deploy implement manage move serve
    install expose base choose pick adopt switch continue standardise standardize go get operate`),
);

export function isPlacing({ term = "" }: Word): boolean {
  return PLACING.has(term);
}

export function placingIn(a: Claim, b: Claim): Word[] {
  return [...a.words, ...b.words].filter(isPlacing);
}

/** A claim's grammar, as far as word order shows it. */
export interface Frame {
  /** The terms of its subject. "We" has none. */
  subject: string[];
  verb: Word | undefined;
}

export const frameOf = memoised(({ words, verbAt, text }: Claim): Frame => {
  const we = words.findIndex(({ lower, start }) => /^we\b/.test(lower) && (verbAt === 0 || start < verbAt));
  if (we >= 0 || IMPERATIVE.test(text)) {
    const verb = words.slice(we + 1).find(({ term, lower }) => term && !/^(?:initially|\w+ly)$/.test(lower));
    return { subject: [], verb };
  }
  // With no auxiliary to show it, the verb is the first word that agrees with the one before: "shops share".
  const agreeing = words.find((word, at) => {
    const before = words[at - 1];
    return before?.term && !AUXILIARIES.has(word.lower) && /[^s]s$/.test(before.lower) !== /[^s]s$/.test(word.lower);
  });
  const start = verbAt || (agreeing?.start ?? 0);
  const subject = termsIn(words.filter((word) => word.start < start));
  const verb = words.find((word) => word.start >= start && word.term);
  const lead = text.slice(0, verb?.start);
  const isPassive = /\b(?:is|are|be) (?:\w+ )?$/.test(lead);
  const isComplement = isPassive && !/(?:ed|[^e]en|kept|sent|held|built)$/.test(verb?.lower ?? "");
  const isHad = /\bha(?:s|ve) (?:an? |the |its )?$/.test(lead);
  return { subject, verb: isComplement || isHad ? undefined : verb };
});
