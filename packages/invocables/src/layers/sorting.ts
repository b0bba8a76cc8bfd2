import { dot } from "@fieldwork/client";
import { head, termsOf } from "@fieldwork/text";
import type { Adviser } from "../field/adviser.ts";
import type { ModelClient } from "../field/models.ts";
import { memoised } from "../memo.ts";
import type { Note, NotePassage } from "../notes/note.ts";
import { centralIn } from "../notes/rulings.ts";
import { isMeaningful, layersOf } from "./cues.ts";
import { type Dimension, LAYERS } from "./dimensions.ts";

/** A claim, as it is seen from one dimension. */
export interface LayeredClaim {
  note: Note;
  passage: NotePassage;
  dimension: Dimension;
}

type Claim = Omit<LayeredClaim, "dimension">;

const CLAIMS_PER_NOTE = 40;
/** By embedding, a claim is on a dimension when it is this near to it, and this much nearer than to the next. */
const NEAR = { least: 0.14, lead: 0.03 };
const WORD_WEIGHT = 0.15;
const MEANING_CHARS = 600;

/** In a long note, its central passages come first. */
export const claimsIn = memoised((note: Note): Claim[] => {
  const passages = note.retired ? [] : [...new Set([...centralIn(note), ...note.passages])].filter(isMeaningful);
  const kept = new Set(passages.slice(0, CLAIMS_PER_NOTE));
  return note.passages.filter((passage) => kept.has(passage)).map((passage) => ({ note, passage }));
});

/** A field's own dimensions have no cues but what the field says of them. A claim that is near none stays off all. */
async function byMeaning(claims: Claim[], dimensions: Dimension[], models: ModelClient): Promise<Dimension[][]> {
  const described = dimensions.map(({ name, meaning }) => head(`${name}: ${meaning}`, MEANING_CHARS));
  const vectors = await models.embed([...described, ...claims.map(({ passage }) => passage.text)]);
  const words = described.map((text) => new Set(termsOf(text)));
  return claims.map(({ passage }, at) => {
    const terms = [...new Set(termsOf(passage.text))];
    const [best, next] = dimensions
      .map((dimension, d) => {
        const shared = terms.filter((term) => words[d]?.has(term)).length;
        return { dimension, score: dot(vectors?.[d], vectors?.[dimensions.length + at]) + WORD_WEIGHT * shared };
      })
      .sort((a, b) => b.score - a.score);
    return best && best.score >= NEAR.least && best.score - (next?.score ?? 0) >= NEAR.lead ? [best.dimension] : [];
  });
}

const TASK = `Sort each claim of a note onto the one dimension that it speaks to most, or "none".
Reply with "dimensions": one name for each claim, in the claims' order.`;

/** One request a note. Where the model gives no whole answer, the local result stands. */
async function byModel(notes: Note[], dimensions: Dimension[], adviser: Adviser): Promise<(Dimension[] | undefined)[]> {
  const names = [...dimensions.map(({ name }) => name), "none"];
  const advice = await adviser(
    notes.map((note) => ({
      task: TASK,
      data: {
        dimensions: dimensions.map(({ name, meaning }) => ({ name, meaning: head(meaning, MEANING_CHARS) })),
        claims: claimsIn(note).map(({ passage }) => passage.text),
      },
      reply: { dimensions: { type: "array", items: { type: "string", enum: names } } },
    })),
  );
  return notes.flatMap((note, at) => {
    const said = advice[at]?.reply.dimensions;
    const isWhole = Array.isArray(said) && said.length === claimsIn(note).length;
    return claimsIn(note).map((_, c) => (isWhole ? dimensions.filter(({ name }) => name === said[c]) : undefined));
  });
}

/** Each meaningful claim of these notes, on the dimensions that it belongs to. */
export async function sort(
  notes: Note[],
  dimensions: Dimension[],
  models: ModelClient,
  adviser?: Adviser,
): Promise<LayeredClaim[]> {
  const speaking = notes.filter((note) => claimsIn(note).length > 0);
  const claims = speaking.flatMap(claimsIn);
  const local =
    dimensions === LAYERS
      ? claims.map(({ passage }) => layersOf(passage))
      : await byMeaning(claims, dimensions, models);
  const advised = adviser ? await byModel(speaking, dimensions, adviser) : [];
  return claims.flatMap((claim, at) => (advised[at] ?? local[at] ?? []).map((dimension) => ({ ...claim, dimension })));
}
