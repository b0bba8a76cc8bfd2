import { Affinities, type Affinity } from "../binder/affinity.ts";
import { candidatesIn } from "../binder/candidates.ts";
import type { ModelClient } from "../field/models.ts";
import type { Note } from "../notes/note.ts";

const LEAST_SCORE = 0.45;
/** In a small field, a note's five nearest reach well beyond its own group. */
const SHARE_OF_BEST = 0.75;

/**
 * Affinities that also keep every close pair. The bindings are capped for the reviewer, and too few to
 * show which groups are dense.
 */
export class ClosePairs extends Affinities {
  /** The pairs in which each note is among the other's nearest. */
  close: [string, string][] = [];

  override async among(notes: Note[], models: ModelClient): Promise<Affinity[]> {
    const pairs = await super.among(notes, models);
    const seen = new Set<Affinity>();
    const nearest = [...candidatesIn(pairs.filter(({ score }) => score >= LEAST_SCORE)).values()];
    const mutual = nearest
      .flatMap((list) => list.filter(({ score }) => score >= SHARE_OF_BEST * (list[0]?.score ?? 0)))
      .filter((pair) => seen.has(pair) || !seen.add(pair));
    this.close = mutual.map(({ a, b }) => [a.id, b.id]);
    return pairs;
  }
}
