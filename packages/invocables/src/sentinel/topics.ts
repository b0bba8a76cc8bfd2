import { IMPERATIVE } from "../notes/rulings.ts";
import { AUXILIARIES } from "../text/statement.ts";
import { termsIn, termsOf, type Word } from "../text/words.ts";
import { DETERMINERS } from "./alignment.ts";
import type { Claim } from "./claims.ts";

/** Verbs that only say where a thing is or how it is made. Any of them can stand for another. */
const PLACING = new Set(
  termsOf(`use run host store keep write build define live stay remain hold put deploy implement manage move serve
    install expose base choose pick adopt switch continue standardise standardize go get operate`),
);

const ENDING = new Set(termsOf("remove drop stop retire abandon decommission discontinue"));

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
  /** The phrases that it may be about: what is acted on, and what for. */
  topics: string[][];
  /** The terms of what "we" remove or stop. */
  ended: string[];
}

function phraseFrom(words: Word[]): string[] {
  const start = words.findIndex(({ term }) => term);
  const end = words.findIndex(({ term }, at) => at > start && !term);
  return start < 0 ? [] : termsIn(words.slice(start, end < 0 ? undefined : end));
}

export function frameOf({ words, verbAt, text }: Claim): Frame {
  const we = words.findIndex(({ lower, start }) => /^we\b/.test(lower) && (verbAt === 0 || start < verbAt));
  if (we >= 0 || IMPERATIVE.test(text)) {
    const verb = words.slice(we + 1).find(({ term, lower }) => term && !/^(?:initially|\w+ly)$/.test(lower));
    const rest = words.filter((word) => verb && word.start > verb.start && !isPlacing(word));
    const purposes = rest.flatMap(({ lower }, at) => (/^(?:for|as)$/.test(lower) ? [phraseFrom(rest.slice(at))] : []));
    const ended = ENDING.has(verb?.term ?? "") ? phraseFrom(rest) : [];
    // In "we use X for Y", X is the choice and Y the topic: one tool may serve many ends.
    const isTool = purposes.length > 0 && verb !== undefined && /^us(?:e|ing)$/.test(verb.lower);
    return {
      subject: [],
      verb,
      ended,
      topics: [isTool ? [] : phraseFrom(rest), ...purposes].filter((topic) => topic.length > 0),
    };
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
  // "The system shall display a map" is about the map. A doer can do many things.
  const rest = words.filter((word) => verb && word.start > verb.start && !DETERMINERS.has(word.lower));
  const hasObject =
    !isPassive && verb !== undefined && !isPlacing(verb) && rest[0]?.term && !rest[0].lower.endsWith("ly");
  const isHad = verb !== undefined && /\bha(?:s|ve) (?:an? |the |its )?$/.test(lead);
  const topic = isHad ? termsIn([verb, ...rest]) : hasObject ? phraseFrom(rest) : subject;
  return {
    subject,
    ended: [],
    verb: isComplement || isHad ? undefined : verb,
    topics: topic.length > 0 ? [topic] : [],
  };
}
