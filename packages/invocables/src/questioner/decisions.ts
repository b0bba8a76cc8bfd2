import type { Note, NotePassage } from "../notes/note.ts";
import { isUnderDecision } from "../notes/stance.ts";
import { quantitiesOf } from "../text/quantities.ts";
import { givesReason } from "../text/reasons.ts";
import { termsOf } from "../text/words.ts";

/** A decision or a rule for which its note gives no reason. */
export interface Decision {
  note: Note;
  passage: NotePassage;
  /** How plainly it is a decision, from 0 to 1. */
  score: number;
}

export const IMPERATIVE =
  /^(?:use|prefer|adopt|avoid|keep|store|move|remove|replace|merge|add|switch|drop|run|deploy|pin|require|update|migrate|disable|enable) (?!is\b|are\b|of\b|\w+ (?:is|are|must|shall)\b)/i;
const PRACTICE = "use|prefer|require|allow|accept|support|store|keep|deploy|host|pin|release|ship|run|log|hire|offer";
const WEIGHTS: [RegExp, number][] = [
  [
    /\b(?:we|the team) (?:have |has )?(?:decided|chose|chosen|agreed|picked|adopted|selected|settled on)\b|^decision:/i,
    0.9,
  ],
  [
    /\bwe(?: will|['’]ll| are going to| are) (?:not |no longer |only )?(?:us|adopt|switch|mov|migrat|replac|stor|keep|run|host|standardi|drop|stop|remov|deploy|writ|build)/i,
    0.85,
  ],
  [
    /\b(?:must not|shall not|forbidden|prohibited|not allowed|banned)\b|^(?:never|do not|don['’]t|always) |^only .{1,40} (?:may|can) /i,
    0.75,
  ],
  [new RegExp(`^we (?:only |never |always |do not |don['’]t )?(?:${PRACTICE})\\b`, "i"), 0.7],
  [/\b(?:must|shall)\b/i, 0.6],
];
/** Below this weight the wording is also that of an argument, and counts only in a note that is made of rules. */
const UNMISTAKABLE = 0.8;
const LEAST_SHARE_OF_RULES = 0.15;
/** A question must make sense without the sentence before it. Quotations and formulas are not the note's own rules. */
const DEPENDENT =
  /^(?:it|its|this|that|these|those|they|if|when|once|and|but|so|then|thus|however|similarly|also)\b|^\w+,|[\\]|[.!]["”]$/i;
const SET_BY_SOMEONE =
  /\b(?:is|are|will be) (?:kept|retained|deleted|limited|capped|rotated|frozen|stored)\b|\b(?:expires?|needs?|requires?)\b/i;
const REASON_HEADING = /\b(?:why|rationale|reasons?|reasoning|justification|motivation|drivers|pros|benefits)\b/i;
/** A record gives its reason without "because": as a problem before the decision, or a gain after it. */
const PROBLEM_OR_GAIN =
  /\b(?:problems?|risks?|dangerous|undesirable|conflicts?|caus(?:es|ed|ing)|outages?|too \w+|slow\w{0,2}|expensive|fail(?:s|ed)|we want|benefits?|advantages?|simpl(?:e|er|ify|ifies)|easier|faster|cheaper|safer|saves?|reduces?|less|fewer|best practice|no longer)\b/i;

function weightOf(passage: NotePassage): number {
  const { text, stance, form } = passage;
  const terms = termsOf(text).length;
  if (stance !== "claim" || form === "step" || form === "row" || terms < 2 || text.length > 240) return 0;
  if (DEPENDENT.test(text)) return 0;
  if (text.endsWith(":") || passage.headings.some((heading) => /consequences/i.test(heading))) return 0;
  const weight = WEIGHTS.find(([pattern]) => pattern.test(text))?.[1] ?? 0;
  const hasFigure = quantitiesOf(text).length > 0;
  if (isUnderDecision(passage) && (weight > 0 || IMPERATIVE.test(text) || /\b(?:will|should)\b/.test(text)))
    return 0.95;
  if (weight > 0) return weight + (hasFigure ? 0.04 : 0);
  return (hasFigure && SET_BY_SOMEONE.test(text)) || /^(?:use|prefer) /i.test(text) ? 0.5 : 0;
}

function isExplained(note: Note, decision: NotePassage): boolean {
  const terms = new Set(termsOf(decision.text));
  const isRecord = isUnderDecision(decision);
  return note.passages.some((passage) => {
    const { text, headings, block } = passage;
    if (headings.some((heading) => REASON_HEADING.test(heading))) return true;
    const isBeside =
      note.passages.length <= 3 ||
      block === decision.block ||
      text === decision.lead ||
      (isRecord && isUnderDecision(passage));
    const shared = new Set(termsOf(text).filter((term) => terms.has(term))).size;
    if (givesReason(text) && (isBeside || shared >= 2)) return true;
    // A record is about one decision, so any problem or gain in it speaks to that.
    return passage !== decision && (isRecord || isBeside || shared >= 2) && PROBLEM_OR_GAIN.test(text);
  });
}

const DECISIONS_READ = 20;

/** The plainest unexplained decision in a note. One is enough to send its author back to it. */
export function bareDecisionIn(note: Note): Decision | undefined {
  if (note.retired) return undefined;
  const decisions = note.passages
    .map((passage) => ({ note, passage, score: weightOf(passage) }))
    .filter(({ score }) => score > 0);
  const isOfRules = decisions.length >= LEAST_SHARE_OF_RULES * note.passages.length;
  return decisions
    .filter(({ score }) => isOfRules || score >= UNMISTAKABLE)
    .sort((a, b) => b.score - a.score)
    .slice(0, DECISIONS_READ)
    .find(({ passage }) => !isExplained(note, passage));
}
