import type { Adviser } from "../field/adviser.ts";
import { capFor, type PairFinding, strongest } from "../field/findings.ts";
import type { Models } from "../field/models.ts";
import { memoisedPair } from "../memo.ts";
import type { Note } from "../notes/note.ts";
import type { TermIndex } from "../text/term-index.ts";
import { advised } from "./advice.ts";
import { type Claim, claimsOf } from "./claims.ts";
import { claimsIn, type Dispute, findingOf, notesIn } from "./dispute.ts";
import { listingDisputes } from "./listings.ts";
import { closest, neighbouringRulings, reversalsAmong, rulingIndex } from "./reversals.ts";
import { claimIndex, type Suspect, suspectsAmong } from "./suspects.ts";
import { judged } from "./verdict.ts";

const TENSIONS_PER_CLAIM = 3;
/** Pairs that are less alike than this are not worth a completion. */
const WORTH_ASKING = 0.15;
const SUSPECTS_PER_CLAIM = 4;
const SUSPECTS_PER_CLOSER_LOOK = 2;

export interface Survey {
  tensions: PairFinding[];
  /** The pairs of notes that were judged, whatever the verdict. */
  examined: Set<string>;
}

/** What a survey keeps for the next, so that it pays only for what changed. */
export interface Indexes {
  claims: TermIndex<Claim>;
  rulings: TermIndex<Claim>;
}

export function newIndexes(): Indexes {
  return { claims: claimIndex(), rulings: rulingIndex() };
}

/** Two notes have one marker between them, so it quotes their clearest disagreement. */
function clearest(disputes: Dispute[]): Dispute[] {
  return strongest(disputes, { total: Infinity, each: 1 }, (dispute) => [notesIn(dispute)]);
}

/** The tensions that the notes alone show, best first. */
export async function survey(
  notes: Note[],
  models: Models,
  adviser?: Adviser,
  indexes: Indexes = newIndexes(),
): Promise<Survey> {
  const budget = capFor(notes.length, 10) + 20;
  const caps = { total: capFor(notes.length, 6), each: TENSIONS_PER_CLAIM };
  const worded = suspectsAmong(notes.flatMap(claimsOf), indexes.claims);
  const suspects = strongest(worded, { total: budget, each: SUSPECTS_PER_CLAIM }, claimsIn);
  const named = [...(await judged(suspects, models)), ...listingDisputes(notes)];
  const reversals = await reversalsAmong(notes, indexes.rulings, caps.total, models);
  const local = clearest([...named, ...reversals]);
  let disputes = strongest(local, caps, claimsIn);

  if (adviser) {
    const found = new Set(disputes.map(notesIn));
    const rulings = neighbouringRulings(notes, indexes.rulings);
    const others = clearest([...suspects, ...(await closest(rulings, caps.total, models))]);
    const doubtful = others
      .filter((dispute) => dispute.score >= WORTH_ASKING && !found.has(notesIn(dispute)))
      .slice(0, caps.total);
    disputes = strongest(await advised(disputes, doubtful, adviser), caps, claimsIn);
  }
  return {
    tensions: disputes.map(findingOf),
    examined: new Set([...suspects, ...local, ...disputes].map(notesIn)),
  };
}

const suspectsBetween = memoisedPair((a: Note, b: Note): Suspect[] => {
  // Only the whole field can tell a choice from an entry in a list.
  const found = suspectsAmong([a, b].flatMap(claimsOf), claimIndex()).filter(({ kind }) => kind !== "choice");
  return strongest(found, { total: SUSPECTS_PER_CLOSER_LOOK, each: 1 }, claimsIn);
});

/**
 * Reads two notes against each other alone, where no crowd of nearer claims can hide a disagreement. A pair's result
 * depends on no other pair, so it is the same whenever, and in whatever order, the pairs arrive.
 */
export async function lookCloser(pairs: [Note, Note][], models: Models, adviser?: Adviser): Promise<PairFinding[]> {
  const disputes = clearest(
    await judged(
      pairs.flatMap(([a, b]) => suspectsBetween(a, b)),
      models,
    ),
  );
  return (adviser ? await advised(disputes, [], adviser) : disputes).map(findingOf);
}
