import { termsOf } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import type { Note } from "../notes/note.ts";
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
const STATUS_QUO = /\b(?:continue (?:to|with|\w+ing)|keep using|stay (?:on|with)|stick (?:to|with))\b/i;
/** A decision that cites a source needs no reason of its own, since the source gives one. */
const CITES = /\bas (?:described|recommended|set out|specified|mandated|explained|defined) (?:by|in)\b/i;
const WEIGHS = /\b(?:but|whereas|however|on the other hand|trade-?offs?)\b/i;
const DECISIONS_READ = 20;
const LONGEST_ASKED = 240;

export function isPick(decision: string): boolean {
  return PICK.test(decision);
}

function isExplained({ note, passage: decision }: Ruling): boolean {
  const terms = new Set(termsOf(decision.text));
  const titled = new Set(termsOf(note.title));
  const isRecord = isUnderDecision(decision);
  const pick = PICK.exec(decision.text)?.[0].toLowerCase();
  if (CITES.test(decision.text)) return true;
  return note.passages.some((passage) => {
    const { text, lead, headings, block } = passage;
    if (headings.some((heading) => REASON_HEADING.test(heading))) return true;
    const isBeside =
      (note.passages.length <= 3 && !isRecord) ||
      block === decision.block ||
      text === decision.lead ||
      (isRecord && isUnderDecision(passage));
    const isOther = passage !== decision;
    // The need to choose is no reason for the option that was chosen.
    if (pick) {
      const isOnIt = isBeside || [text, lead, ...headings].some((part) => part.toLowerCase().includes(pick));
      return (isOnIt && givesReason(text)) || (isOther && (isOnIt || passage.stance === "claim") && namesGain(text));
    }
    const shared = [...new Set(termsOf(text))].filter((term) => terms.has(term));
    if (givesReason(text) && (isBeside || note.passages.length <= 3 || shared.length >= 2)) return true;
    if (isOther && WEIGHS.test(text) && shared.filter((term) => !titled.has(term)).length >= 2) return true;
    // A record is about one decision, so any benefit in it explains that decision. A problem explains only a change.
    const isMotive = namesGain(text) || (namesProblem(text) && !STATUS_QUO.test(decision.text));
    return isOther && (isRecord || isBeside || shared.length >= 2) && isMotive;
  });
}

/** The plainest unexplained decision in a note. One is enough to send its author back to it. */
export const bareDecisionIn = memoised((note: Note): Ruling | undefined =>
  note.retired
    ? undefined
    : firmRulingsOf(note)
        .filter(({ passage }) => passage.text.length <= LONGEST_ASKED)
        .slice(0, DECISIONS_READ)
        .find((ruling) => !isExplained(ruling)),
);
