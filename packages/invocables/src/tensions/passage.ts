import { dot } from "@fieldwork/client";
import { head, isLatin, negationOf, sentencesOf, termsOf } from "@fieldwork/text";
import type { ModelClient } from "../field/models.ts";
import { logOdds } from "./verdict.ts";

/** Whether a passage supports or contradicts a rule. */
export interface PassageJudgement {
  /** That it goes against the rule, from 0 to 1. */
  score: number;
  supports: boolean;
}

/** Below either of these, the two texts are a pair of statements. */
const PASSAGE = { chars: 100, timesRule: 1.3 };
/** Roughly how many characters of a passage fit in the model's input together with a rule. */
const READ_CHARS = 1100;
const LEAST_MEANING = 0.35;
const EXCEPTION = /\b(?:except|unless|save|other than|notwithstanding|however|to the extent)\b/i;
const ONLY_SOMETIMES = /\b(?:some|sometimes|certain)\b/i;

/** The sentences that share most words with the rule and fit the model together, in their own order. */
function excerptFor(rule: string, sentences: string[]): string {
  const terms = new Set(termsOf(rule));
  let room = READ_CHARS;
  const kept = sentences
    .map((text, at) => ({ text, at, shared: new Set(termsOf(text).filter((term) => terms.has(term))).size }))
    .sort((x, y) => y.shared - x.shared)
    .filter(({ text }, rank) => {
      const fits = rank === 0 || text.length <= room;
      if (fits) room -= text.length;
      return fits;
    });
  return kept
    .sort((x, y) => x.at - y.at)
    .map(({ text }) => text)
    .join(" ");
}

export function isPassageBeside(passage: string, rule: string): boolean {
  const isLonger = passage.length >= Math.max(PASSAGE.chars, PASSAGE.timesRule * rule.length);
  return isLonger && sentencesOf(rule).length === 1;
}

/**
 * Reads a long passage against one rule. An entailment model seldom finds that a ban contradicts a permission, but it
 * does see that the passage implies the rule's opposite. Undefined when there is no model, no rule or no common subject.
 */
export async function judgePassage(
  passage: string,
  rule: string,
  models: ModelClient,
): Promise<PassageJudgement | undefined> {
  const negation = negationOf(rule);
  const read = head(excerptFor(rule, sentencesOf(passage)), 2 * READ_CHARS);
  if (!negation || !isLatin(read + rule)) return undefined;
  const [x, y] = (await models.embed([read, rule])) ?? [];
  if (dot(x, y) < LEAST_MEANING) return undefined;
  const [stated, turned] = (await models.judge([rule, negation].map((b) => ({ a: read, b })))) ?? [];
  if (!stated || !turned) return undefined;
  // A ban that makes an exception leaves room for what is allowed only sometimes.
  const leavesRoom = ONLY_SOMETIMES.test(rule) && EXCEPTION.test(read);
  const against = Math.max(turned.entailment, stated.contradiction);
  const evidence = 0.48 * logOdds(against) - 0.22 * logOdds(stated.entailment) - (leavesRoom ? 1.9 : 0);
  return { score: 1 / (1 + Math.exp(-evidence)), supports: stated.entailment > 0.5 };
}
