import type { Placement } from "@fieldwork/client";
import { adviserOf } from "../field/adviser.ts";
import { capFor, strongest } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import type { FieldClient, Pass, Reading } from "../field/reading.ts";
import { offer } from "../field/structures.ts";
import { type Note, pairKey } from "../notes/note.ts";
import { advised } from "./advice.ts";
import { isClose, layeredClaimsIn, pairsAmong } from "./claim-pairs.ts";
import { knownDimensions } from "./dimensions.ts";
import { type LayerTension, markerOf } from "./layer-tension.ts";
import { sidesOf, tensionsInPairs } from "./pairs.ts";
import type { LayeredClaim } from "./sorting.ts";
import { tensionsInConsequences, triplesAmong } from "./triples.ts";

const TENSIONS_PER_CLAIM = 3;

const notesIn = ({ breaks, limit }: Pick<LayerTension, "breaks" | "limit">): string =>
  pairKey(breaks.note.id, limit.note.id);

/** The pairs that the binder or the questioner brought together, by `pairKey`: bindings, and claims with their answers. */
export function tiesIn({ placed }: Reading): Map<string, { ids: readonly string[]; kind: LayerTension["tie"] }> {
  const asked = new Map(placed("question").map(({ chunk_id, scope_id }) => [chunk_id, scope_id]));
  const tie = (kind: LayerTension["tie"], a: string, b = "") => [pairKey(a, b), { ids: [a, b], kind }] as const;
  return new Map([
    ...placed("binding").map(({ chunk_id, scope_id }) => tie("binding", chunk_id, scope_id)),
    ...placed("answer").map(({ chunk_id, scope_id }) => tie("answer", chunk_id, asked.get(scope_id))),
  ]);
}

/** The pairs of notes that have a tension whose passages are still there. */
function markedIn({ notes, placed }: Reading): Set<string> {
  const squeezed = (text = ""): string => text.replace(/\s+/g, "");
  const texts = new Map(notes.map(({ id, text }) => [id, text]));
  const stands = ({ chunk_id, scope_id, quotes = [] }: Placement): boolean =>
    [chunk_id, scope_id].every((id, end) => squeezed(texts.get(id)).includes(squeezed(quotes[end])));
  const isWhole = ({ chunk_id, quotes }: Placement): boolean => {
    const angles = placed("angle").filter((angle) => angle.scope_id === chunk_id && angle.quotes?.[1] === quotes?.[0]);
    return angles.length === 0 || angles.some(stands);
  };
  const open = placed("tension").filter((tension) => stands(tension) && isWhole(tension));
  return new Set(open.map(({ chunk_id, scope_id }) => pairKey(chunk_id, scope_id)));
}

/** The sentinel's pass over the intersections. In a field where nothing is on a dimension, it asks no model anything. */
export async function readingIntersections(client: FieldClient): Promise<Pass> {
  const [models, adviser] = [modelsOf(client), await adviserOf(client)];
  let last: { notes: Note[]; basis: string; strains: LayerTension[] } | undefined;

  async function strainsAmong(reading: Reading, angles: LayeredClaim[]): Promise<LayerTension[]> {
    const { length } = reading.notes;
    const [budget, total] = [capFor(length, 10) + 20, capFor(length, 3)];
    // Keeps one tension for each pair of notes, and prefers one that needs no third claim.
    const best = (strains: LayerTension[]): LayerTension[] => {
      const paired = new Set(strains.filter(({ third }) => !third).map(notesIn));
      const needed = strains.filter((strain) => !strain.third || !paired.has(notesIn(strain)));
      const clearest = strongest(needed, { total: Infinity, each: 1 }, (strain) => [notesIn(strain)]);
      return strongest(clearest, { total, each: TENSIONS_PER_CLAIM }, ({ breaks, limit }) => [
        breaks.passage,
        limit.passage,
      ]);
    };
    const meetings = await pairsAmong(angles, models);
    const found = best([
      ...(await tensionsInPairs(meetings, models, budget)),
      ...(await tensionsInConsequences(reading, angles, models, budget)),
    ]);
    if (!adviser) return found;
    const known = new Set(found.map(notesIn));
    const pairs = meetings.filter(isClose).flatMap((meeting) => sidesOf(meeting).slice(0, 1));
    const doubtful = [...pairs.slice(0, total), ...triplesAmong(meetings, tiesIn(reading), total)];
    return best(
      await advised(
        found,
        doubtful.filter((each) => !known.has(notesIn(each))),
        adviser,
      ),
    );
  }

  return async (reading: Reading): Promise<void> => {
    const { notes } = reading;
    const angles = layeredClaimsIn(reading, knownDimensions(reading));
    if (new Set(angles.map(({ dimension }) => dimension)).size < 2) return;
    const ties = tiesIn(reading);
    const relevant = [...ties].flatMap(([key, { kind }]) => (adviser || kind === "answer" ? { key, kind } : []));
    const basis = JSON.stringify([relevant, angles.map(({ dimension, passage }) => [dimension.id, passage.quote])]);
    if (last?.notes !== notes || last.basis !== basis)
      last = { notes, basis, strains: await strainsAmong(reading, angles) };
    const least = await client.threshold("tension", 0.5);
    const marked = markedIn(reading);
    for (const strain of last.strains.filter((each) => each.score >= least && !marked.has(notesIn(each)))) {
      const tie = strain.third && ties.get(pairKey(strain.third.note.id, strain.breaks.note.id))?.kind;
      await offer(reading, ...markerOf({ ...strain, tie }));
    }
  };
}
