import { capFor, LEAST_SCORES, strongest } from "../field/findings.ts";
import type { ModelClient } from "../field/models.ts";
import { areLinked, type Note } from "../notes/note.ts";
import { Affinities, type Affinity } from "./affinity.ts";
import { candidatesIn } from "./candidates.ts";
import { shareSubject } from "./subject.ts";

const BINDINGS_PER_NOTE = 3;
/** A note with at most this many passages is too short to repeat its subject. */
const SHORT_NOTE = 4;

export const isShort = ({ passages }: Note): boolean => passages.length <= SHORT_NOTE;

/** A pair needs an absolute score as well as a rank, since the closest two of unrelated notes are still unrelated. */
function isRelated({ wording, meaning, shared }: Affinity): boolean {
  if (meaning === undefined) return shared >= 2 && wording >= 0.15;
  return meaning >= 0.3 && meaning + 2 * wording >= 0.68;
}

/** The pairs of notes that belong together and that nobody has linked, best first. */
export async function findBindings(
  notes: Note[],
  models: ModelClient,
  affinities: Affinities = new Affinities(),
): Promise<Affinity[]> {
  const pairs = await affinities.among(notes, models);
  const open = pairs.filter(
    (pair) => isRelated(pair) && !areLinked(pair.a, pair.b) && !pair.a.retired && !pair.b.retired,
  );
  const caps = { total: Math.min(2 + Math.ceil(notes.length / 2), capFor(notes.length, 6)), each: BINDINGS_PER_NOTE };
  const candidates = new Set([...candidatesIn(open).values()].flat());
  return strongest([...candidates], caps, ({ a, b }) => [a, b]).filter(
    ({ a, b }) => isShort(a) || isShort(b) || shareSubject(a, b, affinities.index),
  );
}

/**
 * Those of the ranked `bindings` that a threshold lets through. A large field fills its cap with high scores, so a
 * raised threshold also shortens the list, by the share of the scale that it takes away.
 */
export function clearing<Item extends { score: number }>(bindings: Item[], threshold: number): Item[] {
  const share = Math.min(1, (1 - threshold) / (1 - LEAST_SCORES.binding));
  return bindings.slice(0, Math.round(share * bindings.length)).filter(({ score }) => score >= threshold);
}
