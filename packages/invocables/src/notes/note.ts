import type { Chunk } from "@fieldwork/client";
import { head } from "@fieldwork/text";
import { memoised } from "../memo.ts";
import { Boilerplate } from "./boilerplate.ts";
import { outlineOf, type Passage } from "./passages.ts";
import { isUnderDecision, type Stance, stanceOf } from "./stance.ts";

export interface NotePassage extends Passage {
  stance: Stance;
}

/** A chunk that a person wrote, read for the triad. Nothing in it depends on what the triad has placed. */
export interface Note {
  id: string;
  /** From the front matter or the first heading, or "". */
  title: string;
  /** The title, or else the file's name in words. */
  label: string;
  text: string;
  /** Without metadata and boilerplate. */
  passages: NotePassage[];
  /** The chunks that a person linked or placed it on. */
  links: ReadonlySet<string>;
  /** Where its front matter says that a site serves it. */
  addresses: string[];
  /** It says that it no longer holds. */
  retired: boolean;
  /** It says that part of it no longer holds, and there is no telling which. */
  amended: boolean;
  /** Its sentences that say that it amends or replaces another note, or that part of it has been. */
  revisions: string[];
}

export const QUESTION_TYPE = "core/question";
export const ANSWER_TYPE = "core/answer";
/** The kind with which a copy of one passage relates to its note. */
export const EXCERPT = "excerpt";
/** The kind with which a marker of a stale line relates to its note. */
export const DRIFT = "drift";
export const FINDING_KINDS = new Set<string | undefined>(
  "binding tension question answer layer meets angle member role excerpt drift".split(" "),
);
/** The instances of these give a field its shape, and say nothing of their own. */
const STRUCTURES = ["core/whole", "core/dimension", "core/role", "core/archetype", "core/thinking-field"];

const ADDRESS_KEYS = ["permalink", "slug", "url", "aliases", "redirect_from"];

const ENDED = "superseded|deprecated|obsolete|rejected|withdrawn|retired|archived|replaced";
const KIND_OF_NOTE = "decision|note|record|policy|rule|document|page|adr|guide|runbook|requirement|proposal";
const RETIRED_STATUS = new RegExp(`^\\W{0,3}(?:status\\W{1,3})?(?:${ENDED})\\b`, "i");
const RETIRED_TITLE = new RegExp(`[([](?:${ENDED})\\b`, "i");
const IS_ENDED = `(?:(?:is|was|has been) (?:now )?(?:${ENDED})|no longer (?:applies|holds))`;
/** Under a heading, these words speak of that section alone. */
const RETIRED_OPENING = new RegExp(
  `^\\W{0,3}(?:status\\W{1,3}(?:${ENDED})\\b|(?:${ENDED})(?: by| on| in| since|[:.)\\]]|$))|\\bthis ${IS_ENDED}`,
  "i",
);
const RETIRED_NOTE = new RegExp(`\\bthis (?:${KIND_OF_NOTE}) ${IS_ENDED}`, "i");
const AMENDED = new RegExp(
  `^(?:status: )?(?:amended|part(?:ial)?ly superseded)\\b|^this (?:${KIND_OF_NOTE}) (?:is|was|has been) amended`,
  "i",
);
const REVISION = /\b(?:supersede[sd]|amend(?:s|ed)|replaces|replaced by|overrides|exception to)\b/i;

function linksOf({ placements }: Chunk): string[] {
  return placements.filter(({ kind }) => !FINDING_KINDS.has(kind)).map(({ scope_id }) => scope_id);
}

/** Questions, and answers that a model wrote, come from the triad. Reading them back would feed it its own words. */
export function isGenerated({ placements, body }: Chunk): boolean {
  const isA = (type: string): boolean => placements.some((p) => p.type === "instance" && p.scope_id === type);
  const isDerived = placements.some(({ kind }) => kind === "thought" || kind === EXCERPT || kind === DRIFT);
  return [QUESTION_TYPE, ...STRUCTURES].some(isA) || isDerived || (isA(ANSWER_TYPE) && body.model !== undefined);
}

/** Whether two versions of a chunk make the same note. Findings alone do not make them differ. */
export function readAlike(a: Chunk, b: Chunk): boolean {
  const written = (chunk: Chunk): string => JSON.stringify([chunk.name, chunk.body, linksOf(chunk)]);
  return written(a) === written(b);
}

const noteOf = memoised((chunk: Chunk): Note => {
  const { text = "", title: givenTitle, status, superseded_by: successor } = chunk.body;
  const outline = outlineOf(text);
  const title = head(typeof givenTitle === "string" ? givenTitle : (outline.title ?? ""), 200);
  const statuses = outline.passages.filter(
    ({ headings, form }) => form !== "row" && /^status$/i.test(headings.at(-1) ?? ""),
  );
  const statusLines = [typeof status === "string" ? status : "", ...statuses.map((passage) => passage.text)];
  const lines = [title, ...statusLines, ...outline.passages.map((passage) => passage.text)];
  const prose = outline.passages.filter(({ form }) => form === "prose");
  const isRecord = outline.passages.some(isUnderDecision);
  return {
    id: chunk.id,
    title,
    label: title || (chunk.name ?? "").replace(/[-_]/g, " "),
    text,
    passages: outline.passages
      .map((passage) => Object.assign(passage, { stance: stanceOf(passage, isRecord) }))
      .filter(({ stance }) => stance !== "metadata"),
    links: new Set(linksOf(chunk)),
    addresses: ADDRESS_KEYS.flatMap((key) => chunk.body[key]).filter((value) => typeof value === "string"),
    retired:
      Boolean(successor) ||
      statusLines.some((line) => RETIRED_STATUS.test(line)) ||
      RETIRED_TITLE.test(title) ||
      RETIRED_OPENING.test(title) ||
      prose.slice(0, 4).some(({ text, headings }) => headings.length === 0 && RETIRED_OPENING.test(text)) ||
      prose.some(({ text }, at) => (at < 4 || /^this\b/i.test(text)) && RETIRED_NOTE.test(text)),
    amended: lines.some((line) => AMENDED.test(line)),
    revisions: lines.filter((line) => REVISION.test(line)),
  };
});

/** The notes among a field's chunks, in the order of their ids. A chunk with no prose is not one. */
export function notesOf(chunks: Chunk[], boilerplate: Boilerplate = new Boilerplate()): Note[] {
  const ids = new Set(chunks.map(({ id }) => id));
  // The parts of a long note repeat it, so they are read only where it is not.
  const repeatsNote = ({ placements }: Chunk): boolean =>
    placements.some(({ kind, scope_id }) => kind === "part" && ids.has(scope_id));
  const notes = chunks
    .filter((chunk) => !isGenerated(chunk) && !repeatsNote(chunk))
    .map(noteOf)
    .filter(({ passages }) => passages.length > 0)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return boilerplate.trim(notes);
}

/** The title without its serial number. */
export function topicOf({ title }: Note): string {
  return title.replace(/^(?:[A-Z]{2,4}[ -]?)?\d{1,6}[.:)]? (?:[-–] )?/, "");
}

export function areLinked(a: Note, b: Note): boolean {
  return a.links.has(b.id) || b.links.has(a.id);
}

/** One says that it amends or replaces the other, by a link, a number or a title. They differ on purpose. */
export function isRevision(a: Note, b: Note): boolean {
  const revises = ({ revisions }: Note, other: Note): boolean =>
    revisions.some((line) => {
      const serial = /\d+/.exec(other.title.slice(0, other.title.length - topicOf(other).length))?.[0];
      const isNumbered = line.match(/\d+/g)?.some((digits) => Number(digits) === Number(serial));
      return areLinked(a, b) || isNumbered || (topicOf(other).includes(" ") && line.includes(topicOf(other)));
    });
  return a !== b && (revises(a, b) || revises(b, a));
}

/** The same for both orders. */
export function pairKey(a: string, b: string): string {
  return a < b ? `${a}\0${b}` : `${b}\0${a}`;
}

/** A pair as it is given, and then swapped. */
export const bothWays = <Item>(a: Item, b: Item): [Item, Item][] => [
  [a, b],
  [b, a],
];
