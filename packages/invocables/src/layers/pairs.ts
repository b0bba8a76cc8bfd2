import { isLatin } from "@fieldwork/text";
import type { ModelClient } from "../field/models.ts";
import { bothWays, isRevision } from "../notes/note.ts";
import { centralIn } from "../notes/rulings.ts";
import { mutualContradictions } from "../tensions/verdict.ts";
import { type ClaimPair, saidBy } from "./claim-pairs.ts";
import { isContext } from "./cues.ts";
import { MATERIAL, PATTERN, PURPOSE } from "./dimensions.ts";
import type { LayerTension } from "./layer-tension.ts";
import { forbidsAnother, limitBreach } from "./limit-breach.ts";
import type { LayeredClaim } from "./sorting.ts";

/** The entailment model doubts readily in one direction, so it has to be sure in both. */
export const SURE = 0.88;
const ON_ONE_SUBJECT = 0.35;
const BRIEF_NOTE = 8;
const RANKS = [MATERIAL, PATTERN, PURPOSE];

/** A fact can break a pattern, and both can break a purpose. A field's own dimensions have no such order. */
export function canLimit(limit: LayeredClaim, breaks: LayeredClaim): boolean {
  const isAbove = limit.dimension !== MATERIAL && RANKS.indexOf(limit.dimension) >= RANKS.indexOf(breaks.dimension);
  return isAbove && !isContext(breaks.passage) && limit.note !== breaks.note && !isRevision(limit.note, breaks.note);
}

export function sidesOf({ a, b }: ClaimPair): Pick<LayerTension, "breaks" | "limit">[] {
  return bothWays(a, b).flatMap(([breaks, limit]) => (canLimit(limit, breaks) ? { breaks, limit } : []));
}

/**
 * Whether a claim is a whole, central sentence of its note. Among an essay's other sentences, the entailment model
 * always finds a false contradiction.
 */
export function isStanding({ note, passage, dimension }: LayeredClaim): boolean {
  const { text } = passage;
  const isOwn = note.passages.length <= BRIEF_NOTE || centralIn(note).includes(passage) || /^(?:We|Our) /.test(text);
  return (isOwn || note.links.has(dimension.id)) && /^\p{Lu}[^$\\]*[.!]$/u.test(text) && isLatin(text);
}

/** A purpose that a note states as such, and not as the end of one of its own rules. */
export const isAvowed = (angle: LayeredClaim): boolean =>
  angle.dimension === PURPOSE && angle.passage.text.startsWith(saidBy(angle)) && isStanding(angle);

/** The claims that break a limit on another dimension. `budget` is the most pairs that the model reads. */
export async function tensionsInPairs(
  meetings: ClaimPair[],
  models: ModelClient,
  budget: number,
): Promise<LayerTension[]> {
  const sides = meetings.flatMap((meeting) => sidesOf(meeting).map((side) => ({ ...side, meeting })));
  const worded = sides.flatMap(({ breaks, limit }) => {
    const found = limitBreach(saidBy(limit), saidBy(breaks));
    return found ? [{ breaks, limit, ...found }] : [];
  });
  // A purpose is seldom worded like the practice that defeats it.
  const doubtful = sides
    .filter(
      ({ meeting: { meaning = 0, shared }, limit }) => isAvowed(limit) && meaning >= ON_ONE_SUBJECT && shared >= 1,
    )
    .filter(({ breaks, limit }) => isStanding(breaks) && !forbidsAnother(saidBy(limit), saidBy(breaks)))
    .slice(0, budget);
  const readings = await mutualContradictions(
    doubtful.map(({ breaks, limit }) => [saidBy(breaks), saidBy(limit)]),
    models,
  );
  const judged = doubtful.flatMap(({ breaks, limit, meeting }, at) =>
    (readings?.[at] ?? 0) >= SURE ? [{ breaks, limit, detail: "", score: 0.5 + 0.4 * meeting.score }] : [],
  );
  return [...worded, ...judged];
}
