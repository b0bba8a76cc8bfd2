import { capFor, type PairFinding, strongest } from "../field/findings.ts";
import type { Models } from "../field/models.ts";
import { type Note, pairKey } from "../notes/note.ts";
import { extract } from "../text/words.ts";
import { claimsOf } from "./claims.ts";
import { claimsIn, type Suspect, suspectsAmong } from "./suspects.ts";
import { judged } from "./verdict.ts";

const TENSIONS_PER_CLAIM = 3;
const SUSPECTS_PER_CLAIM = 4;
const SUSPECTS_PER_CLOSER_LOOK = 2;

export interface Survey {
  tensions: PairFinding[];
  /** The pairs of notes that were judged, whatever the verdict. */
  examined: Set<string>;
}

function notesIn(suspect: Suspect): string {
  const [a, b] = claimsIn(suspect);
  return pairKey(a.note.id, b.note.id);
}

function findingOf(suspect: Suspect): PairFinding {
  const [a, b] = claimsIn(suspect);
  const why = `${suspect.summary}: ${extract(a.passage.text)} but ${extract(b.passage.text)}.`;
  return { a: a.note, b: b.note, why, quotes: [a.passage.quote, b.passage.quote], score: suspect.score };
}

/** Two notes have one marker between them, so it quotes their clearest disagreement. */
async function clearest(suspects: Suspect[], models: Models): Promise<Suspect[]> {
  return strongest(await judged(suspects, models), { total: Infinity, each: 1 }, (suspect) => [notesIn(suspect)]);
}

/** The tensions that the notes alone show, best first. */
export async function survey(notes: Note[], models: Models): Promise<Survey> {
  const budget = { total: capFor(notes.length, 10) + 20, each: SUSPECTS_PER_CLAIM };
  const suspects = strongest(suspectsAmong(notes.flatMap(claimsOf)), budget, claimsIn);
  const caps = { total: capFor(notes.length, 6), each: TENSIONS_PER_CLAIM };
  const tensions = strongest(await clearest(suspects, models), caps, claimsIn).map(findingOf);
  return { tensions, examined: new Set(suspects.map(notesIn)) };
}

/**
 * Reads two notes against each other alone, where no crowd of nearer claims can hide a disagreement. A pair's result
 * depends on no other pair, so it is the same whenever, and in whatever order, the pairs arrive.
 */
export async function lookCloser(pairs: [Note, Note][], models: Models): Promise<PairFinding[]> {
  const caps = { total: SUSPECTS_PER_CLOSER_LOOK, each: 1 };
  const suspects = pairs.flatMap((pair) => {
    // Only the whole field can tell a choice from an entry in a list.
    const found = suspectsAmong(pair.flatMap(claimsOf)).filter(({ kind }) => kind !== "choice");
    return strongest(found, caps, claimsIn);
  });
  return (await clearest(suspects, models)).map(findingOf);
}
