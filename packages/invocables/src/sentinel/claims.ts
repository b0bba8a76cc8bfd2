import { memoised } from "../memo.ts";
import { type Note, type NotePassage, topicOf } from "../notes/note.ts";
import { centralIn, IMPERATIVE } from "../notes/rulings.ts";
import { isUnderDecision } from "../notes/stance.ts";
import { assertionOf } from "../text/reasons.ts";
import { type Statement, statementOf } from "../text/statement.ts";
import { termsOf, wordSet } from "../text/words.ts";

/** A passage that says what holds now, with the setting that it holds in. */
export interface Claim extends Statement {
  note: Note;
  passage: NotePassage;
  /** The terms of the note's title, of the nearest heading and of the list's lead. */
  settings: string[][];
  context: Set<string>;
}

/** Headings that name a part of any note rather than a subject. */
const SECTION_TERMS = new Set(
  [
    ...wordSet(
      "decision consequences summary overview rules steps notes details proposal outcome requirements policy guide guidelines handbook checklist",
    ),
  ].flatMap(termsOf),
);
/** The items under "Never:" or "We do not:" state the opposite of what they seem to. */
const DENYING_LEAD = /\b(?:not|never|avoid|forbidden|prohibited|out of scope|non-goals?)\b|n['’]t/i;

function statementsIn({ text, form }: NotePassage): Statement[] {
  const whole = statementOf(assertionOf(text));
  // A row's first cell is its subject.
  if (form === "row") return [{ ...whole, verbAt: Math.max(0, whole.text.indexOf(", ")) }];
  const parts = whole.text.split(/,? (?:and|but) /);
  if (parts.length === 1 || /\b(?:if|when|unless|while)\b/i.test(text)) return [whole];
  const clauses = parts.map(statementOf);
  return clauses.every(({ verbAt }) => verbAt > 0) ? clauses : [whole];
}

function claimsIn(note: Note, passage: NotePassage): Claim[] {
  const { stance, text, lead, headings } = passage;
  const heading = headings.at(-1) ?? "";
  if (note.retired || note.amended || stance !== "claim" || text.endsWith(":")) return [];
  if (passage.form !== "prose" && DENYING_LEAD.test(lead || heading)) return [];
  const settings = [note.title, heading, lead].map((part) => termsOf(part).filter((term) => !SECTION_TERMS.has(term)));
  const context = new Set(settings.flat());
  return statementsIn(passage)
    .filter(({ terms }) => terms.size > 0)
    .map((statement) => ({ ...statement, note, passage, settings, context }));
}

export const claimsOf = memoised((note: Note): Claim[] => note.passages.flatMap((passage) => claimsIn(note, passage)));

/** The claims of a note's central passages. A title such as "Drop the old queue" puts a decision more plainly still. */
export const centralClaimsOf = memoised((note: Note): Claim[] => {
  const central = centralIn(note);
  const [decision] = central.filter(isUnderDecision);
  const titled = decision && IMPERATIVE.test(topicOf(note)) ? [{ ...decision, text: `${topicOf(note)}.` }] : [];
  return [
    ...claimsOf(note).filter(({ passage }) => central.includes(passage)),
    ...titled.flatMap((passage) => claimsIn(note, passage)),
  ];
});
