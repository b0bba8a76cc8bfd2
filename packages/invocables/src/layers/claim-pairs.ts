import { dot } from "@fieldwork/client";
import { isLatin, overlap, TermIndex, termsOf } from "@fieldwork/text";
import type { ModelClient } from "../field/models.ts";
import type { Reading } from "../field/reading.ts";
import type { Note } from "../notes/note.ts";
import { assertionOf } from "../notes/reasons.ts";
import { endIn } from "./cues.ts";
import { type Dimension, PURPOSE } from "./dimensions.ts";
import { claimsIn, type LayeredClaim } from "./sorting.ts";

/** Two claims in different notes and on different dimensions that may be about one thing. */
export interface ClaimPair {
  a: LayeredClaim;
  b: LayeredClaim;
  /** The cosine of their embeddings, when a model could read both. */
  meaning: number | undefined;
  shared: number;
  score: number;
}

const NEIGHBOURS = 8;
const NEAREST_BY_MEANING = 3;
const CLOSE = 0.33;
/** Up to this many claims, every two embeddings are compared. Past it, shared words find the candidates. */
const DENSE_CLAIMS = 1500;

/** The text by which a claim is compared: on `purpose` the goal that it names, and elsewhere the claim without its reason. */
export function saidBy({ passage, dimension }: LayeredClaim): string {
  return (dimension === PURPOSE ? endIn(passage.text) : undefined) ?? assertionOf(passage.text);
}

/** The claims of a note that a person has placed on dimensions. That word is final, and covers the whole note. */
export function placedByHand(note: Note, dimensions: Dimension[]): LayeredClaim[] {
  return dimensions
    .filter(({ id }) => note.links.has(id) && !note.retired)
    .flatMap((dimension) => {
      const passages =
        claimsIn(note).length > 0 ? claimsIn(note).map(({ passage }) => passage) : note.passages.slice(0, 1);
      return passages.map((passage) => ({ note, passage, dimension }));
    });
}

/** The claims that are on a dimension now. One that was edited since it was placed is on none. */
export function layeredClaimsIn({ notes, placed }: Reading, dimensions: Dimension[]): LayeredClaim[] {
  const quoted = new Map(placed("layer").map(({ chunk_id, scope_id, quotes }) => [`${chunk_id}\0${scope_id}`, quotes]));
  return notes.flatMap((note) => {
    const own = placedByHand(note, dimensions);
    if (own.length > 0 || quoted.size === 0) return own;
    return dimensions.flatMap((dimension) => {
      const quotes = quoted.get(`${note.id}\0${dimension.id}`);
      return quotes
        ? claimsIn(note).flatMap((claim) => (quotes.includes(claim.passage.quote) ? { ...claim, dimension } : []))
        : [];
    });
  });
}

/** Each claim with its nearest on the other dimensions, the closest pairs first. */
export async function pairsAmong(angles: LayeredClaim[], models: ModelClient): Promise<ClaimPair[]> {
  const index = new TermIndex<LayeredClaim>({
    termsOf: (angle) => termsOf(saidBy(angle)),
    neighbours: NEIGHBOURS,
    ownerOf: ({ dimension }) => dimension.id,
  }).update(angles);
  const embedded = await models.embed(angles.map(saidBy));
  const vectors = new Map(angles.map((angle, at) => [angle, isLatin(saidBy(angle)) ? embedded?.[at] : undefined]));
  const positions = new Map(angles.map((angle, at) => [angle, at]));
  const meetings = new Map<string, ClaimPair>();
  const add = (x: LayeredClaim, y: LayeredClaim): void => {
    if (x.note === y.note) return;
    const [a, b] = (positions.get(x) ?? 0) < (positions.get(y) ?? 0) ? [x, y] : [y, x];
    const { cosine: wording, shared } = overlap(index.vectorOf(a), index.vectorOf(b));
    const meaning = vectors.get(a) && vectors.get(b) ? dot(vectors.get(a), vectors.get(b)) : undefined;
    const score = (wording + (meaning ?? wording)) / 2;
    meetings.set(`${positions.get(a)} ${positions.get(b)}`, { a, b, meaning, shared, score });
  };
  index.eachPair(add);
  for (const angle of embedded && angles.length <= DENSE_CLAIMS ? angles : []) {
    const nearest = angles
      .filter((other) => other.dimension !== angle.dimension && other.note !== angle.note)
      .map((other) => ({ other, meaning: dot(vectors.get(angle), vectors.get(other)) }))
      .sort((x, y) => y.meaning - x.meaning);
    for (const { other } of nearest.slice(0, NEAREST_BY_MEANING)) add(angle, other);
  }
  return [...meetings.values()].sort((x, y) => y.score - x.score);
}

/** Whether two claims are plainly about one thing. */
export function isClose({ meaning, shared, score }: ClaimPair): boolean {
  return meaning === undefined ? shared >= 2 && score >= CLOSE : meaning >= 0.55 || (shared >= 1 && score >= CLOSE);
}
