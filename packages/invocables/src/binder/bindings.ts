import { capFor, type PairFinding, strongest } from "../field/findings.ts";
import type { Models } from "../field/models.ts";
import { areLinked, type Note } from "../notes/note.ts";
import { type Affinity, affinitiesOf } from "./affinity.ts";
import { explain } from "./explanation.ts";

const BINDINGS_PER_NOTE = 3;

/** A rank is not enough: in a field of strangers, the closest two are still strangers. */
function isRelated({ wording, meaning, shared }: Affinity): boolean {
  if (meaning === undefined) return shared >= 2 && wording >= 0.15;
  return meaning >= 0.3 && meaning + 2 * wording >= 0.68;
}

/** The pairs of notes that belong together and that nobody has linked, best first. */
export async function findBindings(notes: Note[], models: Models): Promise<PairFinding[]> {
  const { pairs, index } = await affinitiesOf(notes, models);
  const open = pairs.filter(
    (pair) => isRelated(pair) && !areLinked(pair.a, pair.b) && !pair.a.retired && !pair.b.retired,
  );
  const caps = { total: Math.min(2 + Math.ceil(notes.length / 2), capFor(notes.length, 6)), each: BINDINGS_PER_NOTE };
  return strongest(open, caps, ({ a, b }) => [a, b]).map(({ a, b, score }) => ({
    a,
    b,
    score,
    ...explain(a, b, index),
  }));
}
