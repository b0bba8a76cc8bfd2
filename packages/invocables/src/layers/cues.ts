import { termsOf } from "@fieldwork/text";
import type { NotePassage } from "../notes/note.ts";
import { assertionOf } from "../notes/reasons.ts";
import { IMPERATIVE } from "../notes/rulings.ts";
import { isUnderDecision } from "../notes/stance.ts";
import { type Dimension, MATERIAL, PATTERN, PURPOSE } from "./dimensions.ts";

const AIM =
  /\b(?:we (?:\w+ly )?(?:want|aim|value|believe|promise|care|strive|exist|owe|hope|intend|respect|would rather|are here|are committed)|(?:our|the) (?:\w+ )?(?:goals?|aims?|mission|purpose|promise|priority|objective|vision|point|commitment)\b[^.]{0,60}?(?:\b(?:is|are)\b|:)|matters? (?:more|most)|more important than|comes? (?:first|before)|deserves?|exists? to|is meant to|(?:should|must) (?:always |never )?(?:be able to|have to|feel|trust)|(?:nobody|no one|everyone|everybody) should|(?:has|have) (?:a|the) right to)/i;
const AIM_HEADING =
  /^(?:our |the |\w+ )?(?:goals?|aims?|values|purpose|mission|principles|promises?|objectives?|vision)$/i;
/** What follows is the end that the rest of the sentence serves. */
const END = /\b(?:so that|in order to|so as to|to (?:ensure|make sure)(?: that)?) (.{8,})/i;
const RULE =
  /\b(?:must|shall|should|may|never|always|will|required?s?|needs?|allowed|forbidden|optional|by default|whenever|daily|weekly|monthly|nightly|(?:every|each) (?:\w+ )?(?:hour|day|night|morning|week|month|quarter|year|sprint|time)s?|on \w+days|on \w+day at)\b|^(?:do not|don['’]t|every|each|only|when|if|after|before)\b/i;
const DECIDED = /\b(?:we|the team) (?:have |has )?(?:decided|chose|agreed|adopted)\b/i;
const HAPPENED =
  /\b(?:was|were|had|did|took|went|ran|sent|lost|spent|grew|fell|rose|left|came|found|made|got|broke|paid|sold|wrote|saw|began|held|lent|gave|bought|met|won|told|taught|yesterday|ago|last (?:\w+day|night|week|month|quarter|year))\b|(?<!\b(?:is|are|be|been|being|not|never|always|the|an?|of|and|or|to|for|with|\w+ly)) \p{Ll}{2,}(?<!e)ed\b/u;
const STATE =
  /\b(?:contains?|includes?|holds?|has|have|costs?|takes?|weighs?|measures?|consists?|depends?|lacks?|lives?|there (?:is|are)|currently|today|counts? as|(?:is|are)(?! (?:\w+ly |not |never )?(?:\w+ed|kept|sent|run|built|written|held|done|made|paid|given|taken|lent|sold|shown|thrown|taught|read|set|put|met|told|drawn)\b)|(?:is|are) (?:located|hosted|based|owned))\b|\d ?%/i;
const PASSIVE =
  /\b(?:is|are) (?:\w+ly |not |never )?(?:\w+ed|kept|sent|run|built|written|held|done|made|paid|given|taken|lent|sold|shown|thrown|taught|read|set|put|met|told|drawn)\b/;
const COMMAND = /^\p{Lu}\p{Ll}+(?<!s|ed|ing) (?:the|an?|every|each|all|your|it|them|that|down|back|up)\b/u;
const NO_VERB = /^(?:In|On|At|For|With|From|During|By|Since|Of|Over|Half|All|Today|Yesterday|Currently)\b/;

/** Options, guesses and the way things used to be say nothing about how the field stands. */
const UNASSERTED =
  /\b(?:would(?! rather)|could|might|perhaps|maybe|suppose|previously|formerly|historically|originally|(?<!\b(?:is|are|be|been) )used to|in the past|for (?:example|instance)|considered)\b/i;
const UNASSERTED_HEADING =
  /\b(?:alternatives?|options?|considered|rejected|pros|cons|examples?|ideas|history|questions)\b/i;
const LEANS_ON_ANOTHER = /^(?:it|its|this|that|these|those|they|and|but|so|then|see|welcome|thanks?)\b/i;

/** Whether a passage claims something that can be read alone. */
export function isMeaningful({ text, headings, lead, form }: NotePassage): boolean {
  const said = assertionOf(text);
  if (/[:?]$/.test(text) || LEANS_ON_ANOTHER.test(text) || UNASSERTED.test(said) || form === "row") return false;
  if ([...headings, lead].some((part) => UNASSERTED_HEADING.test(part))) return false;
  return termsOf(text).length >= 2 && text.split(" ").length >= (/[.!;]\W?$/.test(text) ? 3 : 6);
}

/** What a record gives as its context is the state of things that it set out from. */
export function isContext({ headings }: NotePassage): boolean {
  return headings.some((heading) => /\b(?:context|background|problem|motivation)\b/i.test(heading));
}

/** The end that a sentence names for itself, as in "…so that nobody is blocked". */
export function endIn(text: string): string | undefined {
  return END.exec(text)?.[1];
}

function layerOf(passage: NotePassage): Dimension {
  const said = assertionOf(passage.text);
  if (AIM.test(said) || passage.headings.some((heading) => AIM_HEADING.test(heading))) return PURPOSE;
  if (DECIDED.test(said) || isUnderDecision(passage) || passage.form === "step") return PATTERN;
  if (/\b(?:must|shall|should)\b/i.test(said)) return PATTERN;
  if (IMPERATIVE.test(said) || (COMMAND.test(said) && !NO_VERB.test(said))) return PATTERN;
  const isPresent =
    PASSIVE.test(said) ||
    /^We (?!had|did|took|went|ran|sent|lost|spent|found|made|got|paid|sold|wrote|saw|ha[sv]|\w+ed\b)/.test(said);
  const main = said.split(/\b(?:that|which|who|when|once|if)\b/)[0] ?? "";
  if (!isPresent && HAPPENED.test(main) && !/^(?:When|If|Every|Each)\b/.test(said)) return MATERIAL;
  if (isContext(passage)) return MATERIAL;
  if (RULE.test(said)) return PATTERN;
  return STATE.test(said) && (!isPresent || /\b(?:located|hosted|based|owned)\b/.test(said)) ? MATERIAL : PATTERN;
}

/** Where a claim's own wording puts it. One that names its end is on purpose as well. */
export function layersOf(passage: NotePassage): Dimension[] {
  return [...new Set([layerOf(passage), ...(endIn(passage.text) ? [PURPOSE] : [])])];
}
