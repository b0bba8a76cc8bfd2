import { termsOf } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import type { Note, NotePassage } from "./note.ts";
import { isUnderDecision } from "./stance.ts";

/** A passage that decides something or lays down a rule. */
export interface Ruling {
  note: Note;
  passage: NotePassage;
  /** How plainly it does, from 0 to 1. */
  score: number;
}

export const IMPERATIVE =
  /^(?:use|prefer|adopt|avoid|keep|store|move|remove|replace|merge|add|switch|drop|run|deploy|pin|require|update|migrate|disable|enable|indent|combine|split|centrali[sz]e|retire|stop) (?!is\b|are\b|of\b|\w+ (?:is|are|must|shall)\b)/i;
const PRACTICE =
  "use|prefer|require|allow|accept|support|store|keep|deploy|host|pin|release|ship|run|log|hire|offer|indent|write|build|continue";
const WEIGHTS: [RegExp, number][] = [
  [
    /\b(?:we|the team)(?: have| has|['’]ve)? (?:decided|chose|chosen|agreed|picked|adopted|selected|settled on|went with)\b|^(?:decision|chosen option):|\b(?:was|is|has been) (?:chosen|picked|selected)\b/i,
    0.9,
  ],
  [
    /\bwe(?: will|['’]ll| are going to| are) (?:not |no longer |only |continue to )?(?:us|adopt|switch|mov|migrat|replac|stor|keep|run|host|standardi|drop|stop|remov|deploy|writ|build|continu|stay)/i,
    0.85,
  ],
  [
    /\b(?:must not|shall not|forbidden|prohibited|not allowed|banned)\b|^(?:never|do not|don['’]t|always) |^only .{1,40} (?:may|can) /i,
    0.75,
  ],
  [new RegExp(`^we (?:only |never |always |do not |don['’]t )?(?:${PRACTICE})\\b`, "i"), 0.7],
  [/\b(?:must|shall)\b/i, 0.6],
];
/** A ruling must make sense without the sentence before it. Quotations and formulas are not the note's own rules. */
const DEPENDENT =
  /^(?:it|its|this|that|these|those|they|if|when|once|and|but|so|then|thus|however|similarly|also)\b|^\w+,|[\\]|[.!]["”]$/i;
const SET_BY_SOMEONE =
  /\b(?:is|are|will be) (?:kept|retained|deleted|limited|capped|rotated|frozen|stored)\b|\b(?:expires?|needs?|requires?)\b/i;
const PASSIVE = /\b(?:is|are) (?:\w+ed|kept|sent|run|built|written|held)\b/;
const UNDER_DECISION = 0.95;

/** A sentence of the note's own that says what holds, and can be read alone. */
function standsAlone({ text, stance, form, headings }: NotePassage): boolean {
  if (stance !== "claim" || form === "step" || form === "row" || DEPENDENT.test(text) || text.endsWith(":"))
    return false;
  return !headings.some((heading) => /consequences/i.test(heading));
}

function weightOf(passage: NotePassage, isFirstDecided: boolean): number {
  const { text } = passage;
  if (!standsAlone(passage) || text.length > 400) return 0;
  const weight = WEIGHTS.find(([pattern]) => pattern.test(text))?.[1] ?? 0;
  const isResolved =
    weight > 0 || IMPERATIVE.test(text) || /\b(?:will|should)\b/.test(text) || (isFirstDecided && PASSIVE.test(text));
  if (isUnderDecision(passage) && isResolved) return UNDER_DECISION;
  const hasFigure = /\d/.test(text);
  if (weight > 0) return weight + (hasFigure ? 0.04 : 0);
  return (SET_BY_SOMEONE.test(text) && hasFigure) || /^(?:use|prefer) /i.test(text) ? 0.5 : 0;
}

/** A note's decisions and rules, plainest first. */
const rulingsOf = memoised((note: Note): Ruling[] => {
  const opening = note.passages.find(isUnderDecision);
  return note.passages
    .map((passage) => ({ note, passage, score: weightOf(passage, passage === opening) }))
    .filter(({ passage, score }) => score > 0 && termsOf(passage.text).length >= 2)
    .sort((a, b) => b.score - a.score);
});

/** Below this weight the wording is also that of an argument, and counts only in a note that is made of rules. */
const UNMISTAKABLE = 0.8;
const LEAST_SHARE_OF_RULES = 0.15;

export function firmRulingsOf(note: Note): Ruling[] {
  const rulings = rulingsOf(note);
  const isOfRules = rulings.length >= LEAST_SHARE_OF_RULES * note.passages.length;
  return rulings.filter(({ score }) => isOfRules || score >= UNMISTAKABLE);
}

function opensDecision(passage: NotePassage): boolean {
  const { text, form, stance } = passage;
  const isWhole =
    form === "prose" ? /^(?:When|If) /.test(text) || (standsAlone(passage) && /^\P{Ll}/u.test(text)) : form === "item";
  return isUnderDecision(passage) && stance === "claim" && isWhole && !text.endsWith(":");
}

const CENTRAL_PASSAGES = 4;
const SHORT_NOTE = 2;

/** What a note is there to say: the start of its Decision section, its rules, or all of a very short note. */
export const centralIn = memoised((note: Note): NotePassage[] => {
  const whole = note.passages.filter(standsAlone);
  if (note.passages.length <= SHORT_NOTE) return whole;
  const opening = note.passages.filter(opensDecision).slice(0, 2);
  const rulings = firmRulingsOf(note).map(({ passage }) => passage);
  return [...new Set([...rulings.slice(0, CENTRAL_PASSAGES - 1), ...opening])].slice(0, CENTRAL_PASSAGES);
});
