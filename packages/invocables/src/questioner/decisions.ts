import { termsOf } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import type { Note, NotePassage } from "../notes/note.ts";
import { givesReason, namesGain, namesProblem } from "../notes/reasons.ts";
import { firmRulingsOf, type Ruling } from "../notes/rulings.ts";
import { isUnderDecision } from "../notes/stance.ts";

const REASON_HEADING = /\b(?:why|rationale|reasons?|reasoning|justification|motivation|drivers|pros|benefits)\b/i;
const CHOICE = "option|alternative|approach|proposal|variant|candidate|rule|scheme|design|plan";
/** "Option 2", "the second approach": a decision that only points at one of several. */
const PICK = new RegExp(
  `\\b(?:${CHOICE}) #?(?:\\d{1,2}|[a-f]|one|two|three|four)\\b(?! \\w{3,}s\\b)|\\bthe (?:first|second|third|fourth|last|final|former|latter) (?:${CHOICE}|one)\\b|\\bthe (?:former|latter)\\W*$`,
  "i",
);
const CHOSE =
  /^(?:we|the team)(?: have| has|['’]ve)? (?:decided|chose|chosen|picked|adopted|settled on|went with)\b|^decision:/i;
/** In a page this is also how a tutorial or a handbook speaks. */
const PRACTICE = /^we(?: will|['’]ll| are going to)? (?:continue to )?(?:use|prefer|adopt|switch|move|migrate)\b/i;
/** A second clause, an aside, a purpose or a quality. Any of them may be the reason, in words that no list would hold. */
const SAYS_MORE =
  /[,;:(—–]| - |\b(?:as|so|that|which|when|where|while|after|given|following|but|and (?:it|we|they))\b|\bfor (?:its|their|(?:\w+ )?\w+(?:ity|[ae]nc[ey]|ness))\b|\bto (?!the\b|an?\b)[a-z]+ \w/;
const OPENING =
  /^(?:Decision: |Chosen option: )?(?:.{0,40}?\b(?:(?:decided|chose|chosen|going|continue)(?: not)? (?:to|that) ){1,2})?/;
/** A note with no more passages than this is there to say one thing, and has no room to argue it. */
const BRIEF = 3;
/** How many passages on either side are near. */
const NEAR = 4;

export function isPick(decision: string): boolean {
  return PICK.test(decision);
}

/** A choice that somebody made, unlike a rule, an instruction or what a program does. */
function isDecision({ note, passage }: Ruling): boolean {
  if (isUnderDecision(passage) || CHOSE.test(passage.text)) return true;
  return note.passages.length <= BRIEF && PRACTICE.test(passage.text);
}

const motivates = ({ text, headings }: NotePassage): boolean =>
  givesReason(text) || namesGain(text) || namesProblem(text) || headings.some((each) => REASON_HEADING.test(each));

/** A reason needs no "because", so whatever stands where a reason would is taken for one. */
function mayBeExplained({ note: { passages }, passage: decision }: Ruling): boolean {
  const at = passages.indexOf(decision);
  if (SAYS_MORE.test(decision.text.replace(OPENING, "")) || givesReason(decision.text) || decision.quote.includes("]"))
    return true;
  // All of a decision record is about its decision.
  if (isUnderDecision(decision) && passages.length > BRIEF) return true;
  const terms = new Set(termsOf(decision.text));
  const isOnIt = ({ text, block }: NotePassage): boolean =>
    block === decision.block || new Set(termsOf(text).filter((term) => terms.has(term))).size >= 2;
  return passages
    .slice(Math.max(0, at - NEAR), at + NEAR + 1)
    .some((other) => other !== decision && (isOnIt(other) || motivates(other)));
}

/** The plainest unexplained decision in a note. One is enough to send its author back to it. */
export const bareDecisionIn = memoised((note: Note): Ruling | undefined =>
  note.retired ? undefined : firmRulingsOf(note).find((ruling) => isDecision(ruling) && !mayBeExplained(ruling)),
);
