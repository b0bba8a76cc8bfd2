import { adviserOf } from "../field/adviser.ts";
import { LEAST_SCORES, type PairFinding } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Pass, readings } from "../field/reading.ts";
import { tiesIn } from "../layers/intersections.ts";
import type { Note } from "../notes/note.ts";
import { lookCloser, newIndexes, type Survey, survey } from "../tensions/tensions.ts";
import { mark } from "./markers.ts";
import { type Part, shareOf } from "./share.ts";

/** Marks the notes that should cohere and do not. It writes no words of its own and certifies nothing. */
export async function sentinel(client: FieldClient, passes: Pass[] = [], part?: Part): Promise<void> {
  const [models, adviser] = [modelsOf(client), await adviserOf(client)];
  const indexes = newIndexes();
  let surveyed: Survey = { tensions: [], doubt: 0, examined: new Set() };
  let notes = new Map<string, Note>();
  for await (const reading of readings(client, passes)) {
    if (reading.isNew) {
      surveyed = await survey(reading.notes, models, adviser, indexes, part && shareOf(part, reading));
      notes = new Map(reading.notes.map((note) => [note.id, note]));
    }
    const threshold = await client.threshold("tension", LEAST_SCORES.tension);
    const clears = ({ score }: PairFinding): boolean => score >= threshold;
    await mark(reading, surveyed.tensions.filter(clears));
    const pairs: [Note, Note][] = [];
    for (const [key, { ids }] of tiesIn(reading)) {
      const [a, b] = ids.toSorted().map((id) => notes.get(id));
      if (a && b && a !== b && !surveyed.examined.has(key)) pairs.push([a, b]);
    }
    await mark(reading, (await lookCloser(pairs, models, adviser)).filter(clears));
  }
}
