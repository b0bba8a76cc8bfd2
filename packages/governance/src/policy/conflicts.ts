import { memo } from "@fieldwork/core";
import { stemsOf } from "@fieldwork/text";
import { clausesOf } from "./policy.ts";
import { sentencesIn } from "./prose.ts";
import type { Terms } from "./terms.ts";

/** Says whether two statements contradict each other. */
export type Compare = (a: string, b: string) => Promise<{ contradiction: boolean; score: number; why: string }>;

/** A sentence, and the policy, guideline or chunk that it comes from. */
export interface Clause {
  source: string;
  text: string;
}

export interface ClauseConflict {
  a: Clause;
  b: Clause;
  score: number;
  why: string;
}

/** Policies and notes are full of these words, so sharing them alone says nothing. */
const COMMON = new Set(stemsOf("agent policy rule only use note write message commit run work person"));

export const subjectOf = (sentence: string): Set<string> => new Set(stemsOf(sentence));

export interface Search {
  /** The most pairs to put to the judge, the most alike first. */
  most: number;
  /** A pair must share two words, one of them telling. Otherwise unlike pairs are judged too, while there is room. */
  alikeOnly: boolean;
  /** Whether a pair is of interest at all. */
  wanted?(a: Clause, b: Clause): boolean;
}

/** The contradictions between two sets of sentences, and how many pairs with a telling word in common went unjudged. */
export async function findClashes(
  left: readonly Clause[],
  right: readonly Clause[],
  compare: Compare,
  { most, alikeOnly, wanted }: Search,
): Promise<{ clashes: ClauseConflict[]; judged: number; unjudged: number }> {
  const subjects = new Map<Clause, Set<string>>();
  const subject = (clause: Clause): Set<string> => memo(subjects, clause, () => subjectOf(clause.text));
  const candidates: { a: Clause; b: Clause; overlap: number }[] = [];
  for (const a of left) {
    const own = [...subject(a)];
    for (const b of right) {
      if (a.text === b.text || wanted?.(a, b) === false) continue;
      const other = subject(b);
      const shared = own.filter((stem) => other.has(stem));
      const telling = shared.filter((stem) => !COMMON.has(stem)).length;
      const isCandidate = alikeOnly
        ? telling > 0 && shared.length >= Math.min(2, own.length)
        : telling > 0 || candidates.length < most;
      if (isCandidate)
        candidates.push({ a, b, overlap: telling && shared.length / Math.sqrt(own.length * other.size) });
    }
  }
  const chosen = candidates.sort((x, y) => y.overlap - x.overlap).slice(0, most);
  const verdicts = await Promise.all(chosen.map(async ({ a, b }) => ({ a, b, ...(await compare(a.text, b.text)) })));
  return {
    clashes: verdicts.flatMap(({ contradiction, a, b, score, why }) => (contradiction ? { a, b, score, why } : [])),
    judged: chosen.length,
    unjudged: candidates.slice(most).filter(({ overlap }) => overlap > 0).length,
  };
}

/** A passage that seems to go against a policy or a guideline. */
export interface Breach {
  /** A policy's id, or `guideline from <instructor>`. */
  policy: string;
  rule: string;
  /** The id that the text was given with. */
  source: string;
  passage: string;
  score: number;
  why: string;
}

const MOST_PAIRS = 60;
const MOST_SENTENCES = 5000;

/** Checks texts against the prose that binds an agent. A pattern that it is `creating` must also keep to what it remembers. */
export async function breachesOf(
  terms: Terms,
  texts: readonly { source: string; text: string }[],
  compare: Compare,
  { creating = false }: { creating?: boolean } = {},
): Promise<Breach[]> {
  const guidelines = [...terms.guidelines, ...(creating ? terms.remembered : [])];
  const rules = [
    ...terms.policies.flatMap(({ policy }) => clausesOf(policy).map((text) => ({ source: policy.id, text }))),
    ...guidelines.flatMap(({ from, text }) =>
      clausesOf({ text, constitution: true }).map((text) => ({ source: `guideline from ${from}`, text })),
    ),
  ];
  const passages: Clause[] = [];
  for (const { source, text } of rules.length > 0 ? texts : []) {
    if (passages.length >= MOST_SENTENCES) break;
    passages.push(...sentencesIn(text.slice(0, 100_000)).map(({ text }) => ({ source, text })));
  }
  const { clashes } = await findClashes(rules, passages, compare, { most: MOST_PAIRS, alikeOnly: true });
  return clashes.map(({ a, b, ...verdict }) => ({
    policy: a.source,
    rule: a.text,
    source: b.source,
    passage: b.text,
    ...verdict,
  }));
}
