import type { Passage } from "./passages.ts";

/**
 * What a passage does in its note. Only a `claim` says what holds now. `background` is the past, the motive, an
 * option or an example. `metadata` is about the note itself.
 */
export type Stance = "claim" | "background" | "metadata";

const METADATA_HEADING =
  /^(?:status|metadata|references?|links|see also|related|further reading|authors?|attendees|changelog|licen[cs]e|(?:table of )?contents)$/i;
const METADATA_LINE =
  /^(?:date|status|authors?|owners?|deciders|reviewers?|attendees|tags|version|created|updated|source|ticket|last \w+|next review|effective)(?: on| by| date)? ?:|^(?:last (?:updated|reviewed|edited)|copyright|©|see |tbc|tbd|todo|n\/a)|^this (?:document|page|note|record|policy|runbook) (?:is|was|has|will|describes|covers)\b/i;
const BACKGROUND_HEADING =
  /\b(?:context|background|history|motivation|problem|alternatives?|options?|considered|rejected|pros|cons|examples?|timeline|what happened|open questions|ideas|previously)\b/i;
const DECLINED_HEADING = /\b(?:alternatives?|considered|rejected|examples?|ideas|previously|history|timeline)\b/i;
const DECISION_HEADING =
  /^(?:\d+\.? )?(?:the )?(?:decisions?|decision outcome|chosen option|proposal|resolution|ruling)$/i;
const PAST =
  /\b(?:previously|formerly|historically|traditionally|originally|in the past|at the time|back then|years? ago|last (?:year|quarter|month|week)|(?<!\b(?:is|are|be|been|being) )used to|(?:until|before|in) (?:19|20)[012]\d|the (?:old|previous|former) (?:rule|policy|limit|process|system))\b/i;
const NOT_CHOSEN =
  /\b(?:we (?:also )?(?:considered|discussed|evaluated|looked at|tried|rejected|ruled out)|(?:was|were) (?:also )?(?:considered|rejected|discounted|dropped|proposed|ruled out)|would|could|might|perhaps|suppose|(?:someone|some people) (?:suggested|proposed))\b|^(?:option \w+\b(?! (?:was|is|has been) (?:chosen|picked|selected))|alternatively|rejected|for (?:example|instance)|e\.?g\.?|example)\b/i;
const RESOLVED = /^we(?: will|['’]ll| are going to|(?: have|['’]ve) decided to) /i;
/** Options are weighed under the Decision heading too. */
const WEIGHED =
  /^the (?:first|second|third|other) (?:option|alternative|approach)\b(?!.*\b(?:chosen?|decided|picked|selected)\b)|\bwe decided against\b/i;
const PAST_TENSE = /\b(?:was|were|had|did|took|ran|kept|went|lasted|failed|caused)\b/i;
const PRESENT = /\b(?:is|are|be|has|have|must|shall|should|will|may|can|now|decided|agreed|chosen|picked|selected)\b/i;

const CHANGE =
  /\b(?:no longer|any ?more|from now on|now|(?:has|have|['’]ve|was|were|been|we) (?:moved|migrated|switched|changed|raised|lowered|reduced|increased|extended|lengthened|shortened|renamed|replaced|retired|removed|dropped|stopped|discontinued))\b/i;

/** Whatever its tense, such a sentence says how things are now. */
const tellsOfChange = (text: string): boolean => CHANGE.test(text);

export function isUnderDecision(passage: Passage): boolean {
  return passage.headings.some((heading) => DECISION_HEADING.test(heading));
}

/** `isRecord` says that the note has a Decision section. Elsewhere, "Options" and "Problem" head what holds. */
export function stanceOf(passage: Passage, isRecord: boolean): Stance {
  const { text, lead, headings } = passage;
  if (METADATA_LINE.test(text) || headings.some((heading) => METADATA_HEADING.test(heading))) return "metadata";
  const aside = isRecord ? BACKGROUND_HEADING : DECLINED_HEADING;
  if (headings.some((heading) => aside.test(heading) && !DECISION_HEADING.test(heading))) return "background";
  if (text.endsWith("?") || (isRecord && (WEIGHED.test(text) || /\b(?:options|alternatives)\b/i.test(lead))))
    return "background";
  if (tellsOfChange(text)) return "claim";
  // What follows "because" may well be past or hypothetical while the rule before it holds.
  const said = [lead, text].map(
    (sentence) => sentence.split(/\b(?:because|since|so that|which|otherwise)\b/i)[0] ?? "",
  );
  const isBinding = (part: string): boolean => /\b(?:must|shall)\b/i.test(part) || RESOLVED.test(part);
  const isAside = (part: string): boolean =>
    !isBinding(part) && (PAST.test(part) || NOT_CHOSEN.test(part) || (PAST_TENSE.test(part) && !PRESENT.test(part)));
  return said.some(isAside) ? "background" : "claim";
}
