import {
  type Force,
  isLatin,
  type Quantity,
  type Statement,
  statementOf,
  termsOf,
  type Word,
  wordSet,
} from "@fieldwork/text";
import { memoised } from "../memo.ts";
import { type Note, type NotePassage, topicOf } from "../notes/note.ts";
import { assertionOf } from "../notes/reasons.ts";
import { centralIn, IMPERATIVE } from "../notes/rulings.ts";
import { isUnderDecision } from "../notes/stance.ts";

/** The terms of a note's title, of the nearest heading and of the list's lead. The claims under them share it. */
interface Setting {
  levels: string[][];
  terms: Set<string>;
}

/**
 * A passage that says what holds now, with the setting that it holds in. Most claims are never compared with another,
 * so each keeps only what the search for neighbours needs, and is taken apart again when more is asked of it.
 */
export class Claim implements Statement {
  /** The sentence or clause as a model reads it: without its reason, and with what it turns down. */
  readonly said: string;
  readonly termList: string[];
  /** It is what its note is there to say, and no remark along the way. */
  readonly isRuling: boolean;
  /** It is said in passing, and is neither a rule nor a figure. */
  readonly isRemark: boolean;
  /** The local models can read it. */
  readonly isLegible: boolean;
  #parts: Statement | undefined;

  constructor(
    readonly note: Note,
    readonly passage: NotePassage,
    private readonly setting: Setting,
    { said, parts }: Clause,
  ) {
    this.said = said;
    this.termList = [...parts.terms];
    this.isRuling = isListedRule(this) || isUnderDecision(passage) || centralIn(note).includes(passage);
    const isSet = parts.quantities.some(({ dimension }) => !/^(?:number|count|label)/.test(dimension));
    this.isRemark = !this.isRuling && !isSet && parts.force !== "must" && parts.force !== "optional";
    this.isLegible = isLatin(said);
  }

  get #statement(): Statement {
    this.#parts ??= partsOf(this.said, this.passage);
    return this.#parts;
  }

  get settings(): string[][] {
    return this.setting.levels;
  }
  get context(): Set<string> {
    return this.setting.terms;
  }
  get text(): string {
    return this.#statement.text;
  }
  get words(): Word[] {
    return this.#statement.words;
  }
  get terms(): Set<string> {
    return this.#statement.terms;
  }
  get quantities(): Quantity[] {
    return this.#statement.quantities;
  }
  get force(): Force {
    return this.#statement.force;
  }
  get forceText(): string {
    return this.#statement.forceText;
  }
  get denial(): Word | undefined {
    return this.#statement.denial;
  }
  get isOtherwise(): boolean {
    return this.#statement.isOtherwise;
  }
  get denied(): string[] {
    return this.#statement.denied;
  }
  get verbAt(): number {
    return this.#statement.verbAt;
  }
  get declined(): string[] {
    return this.#statement.declined;
  }
}

interface Clause {
  said: string;
  parts: Statement;
}

/** Headings that name a part of any note rather than a subject. */
const SECTION_TERMS = new Set(
  [
    ...wordSet(
      "decision consequences summary overview rules steps notes details proposal outcome requirements policy guide guidelines handbook checklist",
    ),
  ].flatMap(termsOf),
);
/** "REQ-12" and "R12" name no subject. */
const SERIALS = /^\p{L}{1,12}[ _-]?\d[\d.-]{0,12}(?:[:)]| [-–]|$)/u;
/** The items under "Never:" or "We do not:" state the opposite of what they seem to. */
const DENYING_LEAD = /\b(?:not|never|avoid|forbidden|prohibited|out of scope|non-goals?)\b|n['’]t/i;
/** A pointer to another place says nothing of the subject: "(see 4.2.1)", ", refer to CR-114". */
const POINTER = / ?\((?:see|refer|ref|cf)\b[^()]{1,80}\)|, (?:see|refer(?: to)?) [^,]{1,40}?\d(?=\.?$)/gi;

function partsOf(said: string, { form }: NotePassage): Statement {
  const parts = statementOf(said);
  // A row's first cell is its subject.
  return form === "row" ? { ...parts, verbAt: Math.max(0, parts.text.indexOf(", ")) } : parts;
}

function clausesIn(passage: NotePassage): Clause[] {
  const { text, form } = passage;
  const clauseOf = (said: string): Clause => ({ said, parts: partsOf(said, passage) });
  const whole = clauseOf(assertionOf(text.replace(POINTER, "")));
  const pieces = whole.parts.text.split(/,? (?:and|but) /);
  if (form === "row" || pieces.length === 1 || /\b(?:if|when|unless|while)\b/i.test(text)) return [whole];
  const clauses = pieces.map(clauseOf);
  return clauses.every(({ parts }) => parts.verbAt > 0) ? clauses : [whole];
}

function claimsIn(note: Note, passages: NotePassage[]): Claim[] {
  if (note.retired || note.amended) return [];
  const settings = new Map<string, Setting>();
  return passages.flatMap((passage) => {
    const { stance, text, lead, headings } = passage;
    const heading = headings.at(-1) ?? "";
    if (stance !== "claim" || text.endsWith(":")) return [];
    if (passage.form !== "prose" && DENYING_LEAD.test(lead || heading)) return [];
    const setting = settings.get(listOf(passage)) ?? settingOf([note.title, heading, lead]);
    settings.set(listOf(passage), setting);
    return clausesIn(passage)
      .filter(({ parts }) => parts.terms.size > 0)
      .map((clause) => new Claim(note, passage, setting, clause));
  });
}

function settingOf(parts: string[]): Setting {
  const levels = parts.map((part) => termsOf(part.replace(SERIALS, "")).filter((term) => !SECTION_TERMS.has(term)));
  return { levels, terms: new Set(levels.flat()) };
}

/** A title such as "Drop the old queue" puts a decision more plainly than its record does. */
function titledIn(note: Note): NotePassage[] {
  const [decision] = centralIn(note).filter(isUnderDecision);
  return decision && IMPERATIVE.test(topicOf(note)) ? [{ ...decision, text: `${topicOf(note)}.` }] : [];
}

export const claimsOf = memoised((note: Note): Claim[] => claimsIn(note, note.passages));

export const claimsAndTitleOf = memoised((note: Note): Claim[] => [
  ...claimsOf(note),
  ...claimsIn(note, titledIn(note)),
]);

const listOf = ({ headings, lead }: NotePassage): string => `${headings.at(-1)}\n${lead}`;
const LEAST_RULES = 8;
const MODAL = /\b(?:shall|must|should|may)\b/i;

/**
 * The rules of a specification or a rule book, which each stand alone as if each were a note. They say "shall", or
 * they are paragraphs or items of their own and make up half of the note. Rules in running prose qualify each other.
 */
const rulesIn = memoised(({ passages }: Note): ReadonlySet<string> => {
  const isAlone = (at: number): boolean =>
    [at - 1, at + 1].every((beside) => passages[beside]?.block !== passages[at]?.block);
  const formal = passages.filter(({ text }) => /\bshall\b/i.test(text));
  const listed = passages.filter(({ text }, at) => MODAL.test(text) && isAlone(at));
  const isBook = formal.length >= LEAST_RULES || listed.length >= Math.max(LEAST_RULES, passages.length / 2);
  // A sentence in the same list as rules is one too, whatever its verb.
  const rules = new Set([...formal, ...listed]);
  const items = passages.filter(({ form }) => form === "item" || form === "step");
  const lists = new Set(items.filter((item) => rules.has(item)).map(listOf));
  const beside = items.filter((item) => lists.has(listOf(item)) && item.text.endsWith("."));
  return new Set(isBook ? [...rules, ...beside].map(({ quote }) => quote) : []);
});

export const ruleCountOf = (note: Note): number => rulesIn(note).size;
export const isRuleBook = (note: Note): boolean => ruleCountOf(note) > 0;
export const isListedRule = ({ note, passage }: Pick<Claim, "note" | "passage">): boolean =>
  rulesIn(note).has(passage.quote);

/** Claims of one owner are never compared, since a note's sentences qualify each other. */
export function ownerOf(claim: Claim): unknown {
  return isListedRule(claim) ? claim.passage : claim.note;
}
