import { termsOf } from "@fieldwork/text";
import { type Statement, statementOf } from "@fieldwork/text/statement";
import { memoised } from "../memo.ts";
import { type Note, type NotePassage, topicOf } from "../notes/note.ts";

/** A passage that says what holds now, with the setting that it holds in. */
export interface Claim {
  note: Note;
  passage: NotePassage;
  /** The sentence without its reason and its pointers to other places. */
  said: string;
  terms: string[];
  /** The terms of the note's title, of the nearest heading and of the list's lead. */
  setting: string[][];
  /** A note's sentences qualify each other, so those of one owner are never compared. Each rule of a rule book is its own. */
  owner: object;
}

/** Headings that name a part of any note rather than a subject. */
const PARTS = new Set(
  termsOf(`decision consequences summary overview introduction rules steps notes details proposal outcome requirements
    policy guide guidelines handbook checklist readme index`),
);
/** "REQ-12" and "R12" name no subject. */
const SERIAL = /^\p{L}{1,12}[ _-]?\d[\d.-]{0,12}(?:[:)]| [-–]|$)/u;
/** The items under "Never:" or "We do not:" state the opposite of what they seem to. */
const DENYING_LEAD = /\b(?:not|never|avoid|forbidden|prohibited|out of scope|non-goals?)\b|n['’]t/i;
/** A pointer to another place and an example say nothing of what holds. */
const ASIDE =
  / ?\((?:see|refer|ref|cf|e\.?g|for example|such as)\b[^()]{1,120}\)|,? (?:e\.g\.|for (?:example|instance)[,:] |such as ).+|, (?:see|refer(?: to)?) [^,]{1,40}?\d(?=\.?$)/gi;
const REASON = /,? (?:because|since|so that|in order to) .+/i;
const MODAL = /\b(?:must|should|may)\b/i;
const LEAST_RULES = 8;

const subjectIn = (heading: string): string[] =>
  termsOf(heading.replace(SERIAL, "")).filter((term) => !PARTS.has(term));

/** A note is a specification if it is made of rules: a quarter of it says "shall", or rules that stand alone are half of it. */
const isRuleBook = memoised(({ passages }: Note): boolean => {
  const isAlone = (at: number): boolean =>
    [at - 1, at + 1].every((next) => passages[next]?.block !== passages[at]?.block);
  const formal = passages.filter(({ text }) => /\bshall\b/i.test(text));
  const listed = passages.filter(({ text }, at) => MODAL.test(text) && isAlone(at));
  return (
    formal.length >= Math.max(LEAST_RULES, passages.length / 4) ||
    listed.length >= Math.max(LEAST_RULES, passages.length / 2)
  );
});

export const claimsOf = memoised((note: Note): Claim[] => {
  if (note.retired || note.amended) return [];
  const settings = new Map<string, string[][]>();
  return note.passages.flatMap((passage) => {
    const { stance, text, lead, headings, form } = passage;
    const heading = headings.at(-1) ?? "";
    if (stance !== "claim" || text.endsWith(":") || (form !== "prose" && DENYING_LEAD.test(lead || heading))) return [];
    const key = `${heading}\n${lead}`;
    const setting =
      settings.get(key) ??
      [topicOf(note) || (note.passages.length > 2 ? note.label : ""), heading, lead].map(subjectIn);
    settings.set(key, setting);
    const said = text.replace(ASIDE, "").replace(REASON, "");
    const terms = termsOf(said);
    return terms.length > 1 || /\d/.test(said)
      ? { note, passage, said, terms, setting, owner: isRuleBook(note) ? passage : note }
      : [];
  });
});

/** Most claims are never compared with another, so each is taken apart only when it is. */
export const partsOf = memoised(({ said }: Claim): Statement => statementOf(said));
