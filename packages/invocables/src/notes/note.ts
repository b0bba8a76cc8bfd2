import type { Chunk } from "@fieldwork/client";
import { head } from "../text/words.ts";
import { outlineOf, type Passage } from "./passages.ts";
import { type Stance, stanceOf } from "./stance.ts";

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
  /** It says that it no longer holds. */
  retired: boolean;
  /** It says that part of it no longer holds, and there is no telling which. */
  amended: boolean;
  /** It says that it amends or replaces another note, or that part of it has been. */
  revised: boolean;
}

export const QUESTION_TYPE = "core/question";
const FINDING_KINDS = new Set(["binding", "tension", "question", "answer"]);

const ENDED = "superseded|deprecated|obsolete|rejected|withdrawn|retired|archived|replaced";
const KIND_OF_NOTE = "decision|note|record|policy|rule|document|page|adr|guide|runbook|requirement|proposal";
const RETIRED_STATUS = new RegExp(`^\\W{0,3}(?:status\\W{1,3})?(?:${ENDED})\\b`, "i");
const RETIRED_LINE = new RegExp(
  `^\\W{0,3}(?:status\\W{1,3}(?:${ENDED})\\b|(?:${ENDED})(?: by| on| in| since|[:.)\\]]|$))|[([](?:${ENDED})\\b|\\bthis (?:(?:${KIND_OF_NOTE}) )?(?:(?:is|was|has been) (?:now )?(?:${ENDED})|no longer (?:applies|holds))`,
  "i",
);
const AMENDED = new RegExp(
  `^(?:status: )?(?:amended|part(?:ial)?ly superseded)\\b|^this (?:${KIND_OF_NOTE}) (?:is|was|has been) amended`,
  "i",
);
const REVISION = /\b(?:supersede[sd]|amend(?:s|ed)|replaces|replaced by|overrides|exception to)\b/i;
/** A sentence that this many notes repeat, beside other text, comes from a template. */
const BOILERPLATE_NOTES = 4;

function noteOf(chunk: Chunk): Note {
  const { text = "", title: givenTitle, status, superseded_by: successor } = chunk.body;
  const outline = outlineOf(text);
  const title = head(typeof givenTitle === "string" ? givenTitle : (outline.title ?? ""), 200);
  const statuses = outline.passages.filter(({ headings }) => /^status$/i.test(headings.at(-1) ?? ""));
  const statusLines = [typeof status === "string" ? status : "", ...statuses.map((passage) => passage.text)];
  const lines = [title, ...statusLines, ...outline.passages.map((passage) => passage.text)];
  return {
    id: chunk.id,
    title,
    label: title || (chunk.name ?? "").replace(/[-_]/g, " "),
    text,
    passages: outline.passages
      .map((passage) => ({ ...passage, stance: stanceOf(passage) }))
      .filter(({ stance }) => stance !== "metadata"),
    links: new Set(chunk.placements.map((placement) => placement.scope_id)),
    retired:
      Boolean(successor) ||
      statusLines.some((line) => RETIRED_STATUS.test(line)) ||
      [title, ...outline.passages.filter((p) => p.form === "prose").map((p) => p.text)].some(
        (line, i) => (i <= 4 || /^this\b/i.test(line)) && RETIRED_LINE.test(line),
      ),
    amended: lines.some((line) => AMENDED.test(line)),
    revised: lines.some((line) => REVISION.test(line)),
  };
}

/** The chunks without the triad's own questions and placements, in the order of their ids. */
export function writtenByPeople(chunks: Chunk[]): Chunk[] {
  return chunks
    .filter(({ placements }) => !placements.some((p) => p.type === "instance" && p.scope_id === QUESTION_TYPE))
    .map((chunk) => ({ ...chunk, placements: chunk.placements.filter(({ kind = "" }) => !FINDING_KINDS.has(kind)) }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** The notes among a field's chunks. A chunk with no prose is not one. */
export function notesOf(chunks: Chunk[]): Note[] {
  const notes = writtenByPeople(chunks).map(noteOf);
  const repeats = new Map<string, number>();
  for (const { passages } of notes) {
    for (const text of new Set(passages.map((passage) => passage.text)))
      repeats.set(text, (repeats.get(text) ?? 0) + 1);
  }
  return notes
    .map((note) => {
      const own = note.passages.filter(({ text }) => (repeats.get(text) ?? 0) < BOILERPLATE_NOTES);
      return own.length > 0 ? { ...note, passages: own } : note;
    })
    .filter((note) => note.passages.length > 0);
}

export function areLinked(a: Note, b: Note): boolean {
  return a.links.has(b.id) || b.links.has(a.id);
}

/** The same for both orders. */
export function pairKey(a: string, b: string): string {
  return a < b ? `${a}\0${b}` : `${b}\0${a}`;
}
