import type { Adviser } from "../field/adviser.ts";
import { capFor, LEAST_SCORES, strongest } from "../field/findings.ts";
import type { ModelClient } from "../field/models.ts";
import { isRevision, type Note, pairKey } from "../notes/note.ts";
import { candidatesAmong, type Indexes, newIndexes } from "./candidates.ts";
import { claimsOf } from "./claims.ts";
import { type Readers, readInClusters } from "./clusters/reading.ts";
import type { Conflict } from "./conflict.ts";
import { judged, shortlist } from "./verdict.ts";

/** Whether the tensions between two notes are for this part of a split run to find. Each pair has exactly one such part. */
export type PairFilter = (a: Note, b: Note) => boolean;

const TENSIONS_PER_CLAIM = 3;

const passagesIn = ({ sides }: Conflict): unknown[] => sides.map(({ passage }) => passage);
const nameOf = ({ sides: [a, b] }: Conflict): string =>
  pairKey(`${a.note.id}\n${a.passage.text}`, `${b.note.id}\n${b.passage.text}`);

/**
 * The pairs of claims that the local models have read, best first, whatever their score. With a `share`, the candidates
 * are still those of the whole field, but the models are asked about that share alone.
 */
export async function judgedLocally(
  notes: Note[],
  models: ModelClient,
  indexes: Indexes = newIndexes(),
  share?: PairFilter,
): Promise<Conflict[]> {
  const claims = notes.flatMap(claimsOf);
  const size = new Set(claims.map(({ owner }) => owner)).size;
  const candidates = (await candidatesAmong(claims, indexes, models)).filter(
    ({ claims: [a, b] }) => !isRevision(a.note, b.note),
  );
  const listed = shortlist(candidates, capFor(size, 12) + 20);
  // With no model, judging costs nothing, and knowing the other parts' scores keeps the caps exact.
  const isDear = share && (await models.judge([])) !== undefined;
  const scored = await judged(
    listed.filter(({ claims: [a, b] }) => !isDear || share(a.note, b.note)),
    models,
  );
  const once = strongest(scored, { total: Infinity, each: 1 }, (each) => [nameOf(each)]);
  const kept = strongest(once, { total: capFor(size, 6), each: TENSIONS_PER_CLAIM }, passagesIn);
  return kept.filter(({ sides: [a, b] }) => share?.(a.note, b.note) ?? true);
}

// Tried for the local models on the tuning half, and not used: embedding every sentence (75 of 80 plain conflicts
// among the candidates, against 70, but no more among the best hundred); judging 250 or more pairs a repository (a
// precision of 0.25 at best on reworded conflicts); a lower threshold (recall 0.38 at a precision of 0.63); taking two
// different names for a difference (false findings on parallel pages).
export interface Finders extends Omit<Readers, "adviser" | "isOwn"> {
  adviser?: Adviser;
  indexes?: Indexes;
  share?: PairFilter;
}

/** The passages that cannot hold together. A completion model reads the notes, and the local models what it has not. */
export async function findConflicts(
  notes: Note[],
  finders: Finders,
): Promise<{ conflicts: Conflict[]; unanswered: number }> {
  const { models, adviser, indexes, share } = finders;
  const read =
    adviser && (await readInClusters(notes, { ...finders, adviser, isOwn: share && ((note) => share(note, note)) }));
  if (read && (read.unanswered === 0 || finders.isRepeated)) return read;
  const local = (await judgedLocally(notes, models, indexes, share)).filter(
    ({ score, sides: [a, b] }) => score >= LEAST_SCORES.tension && !read?.hasRead(a.passage, b.passage),
  );
  return { conflicts: [...(read?.conflicts ?? []), ...local], unanswered: read?.unanswered ?? 0 };
}
