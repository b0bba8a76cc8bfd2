import type { Word } from "@fieldwork/text";
import { align, DETERMINERS } from "../alignment.ts";
import type { Claim } from "../claims.ts";
import { frameOf } from "../topics.ts";
import { type Detector, differInFigures } from "./clash.ts";

/** The first run of terms from `from` on: "release managers" in "only by the release managers in turn". */
function phraseAt(claim: Claim, from: number): Word[] {
  const rest = claim.words.filter((word) => word.start >= from);
  const start = rest.findIndex(({ term }) => term);
  const end = rest.findIndex(({ term }, at) => at > start && !term);
  return start < 0 ? [] : rest.slice(start, end < 0 ? undefined : end);
}

/** The most words that a comparison may ignore. If it ignored more, any two claims would match. */
const MOST_WORDS = 3;
const EVERYONE = /^(?:(?:any|every)(?:one|body)?|all)$/;

/** What stands in `other` where `claim` has the phrase that "only" governs, with anything joined to it by "and". */
function counterpartIn(other: Claim, claim: Claim, only: Word, phrase: Word[]): Word[] {
  // A closing "only" governs the list before it.
  if (phrase.length === 0)
    return other.words.slice(other.words.findLastIndex(({ term }) => term && claim.terms.has(term)));
  const lead = claim.words.findLast(
    (word) => word !== only && word.start < (phrase[0]?.start ?? 0) && !DETERMINERS.has(word.lower),
  );
  const anchor = lead && other.words.find((word) => (word.term ?? word.lower) === (lead.term ?? lead.lower));
  if (!anchor) return !lead || lead.lower === "by" ? other.words.filter(({ start }) => start < other.verbAt) : [];
  const first = phraseAt(other, anchor.end);
  const end = first.at(-1)?.end ?? anchor.end;
  return /^,? (?:and|or) /.test(other.text.slice(end)) ? [...first, ...phraseAt(other, end)] : first;
}

/** `a` reserves something with "only", and `b` gives it to someone or something else. */
export const exclusionClash: Detector = (a, b) => {
  const only = a.words.find(({ lower }) => lower === "only");
  if (!only || a.denial || b.denial || differInFigures(a, b)) return undefined;
  const whole = align(a, b);
  const phrase = phraseAt(a, only.end);
  // "Shall only move forward" says nothing of another subject, or of another deed.
  const { verb, subject } = frameOf(a);
  if (verb && phrase[0] === verb && (verb.term !== frameOf(b).verb?.term || `${subject}` !== `${frameOf(b).subject}`))
    return undefined;
  const reserved = phrase.filter((word) => whole.a.own.includes(word));
  const others = counterpartIn(b, a, only, phrase).filter(
    (word) => whole.b.own.includes(word) || EVERYONE.test(word.lower),
  );
  const isWidened = reserved.length > 0 || others.some((word) => /\b(?:and|or)\b/.test(b.text.slice(0, word.start)));
  if (others.length === 0 || Math.max(others.length, reserved.length) > MOST_WORDS || !isWidened) return undefined;
  const alignment = align(a, b, [...reserved, ...others]);
  if (alignment.a.own.length > 0 || alignment.b.own.length > 1 || alignment.shared < 2) return undefined;
  return { kind: "exclusion", summary: "One reserves what the other opens more widely", alignment };
};
