import { adviserOf } from "../field/adviser.ts";
import { LEAST_SCORES, type PairFinding } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Pass, type Reading, readings } from "../field/reading.ts";
import { type Note, pairKey } from "../notes/note.ts";
import { lookCloser, newIndexes, type Survey, survey } from "../tensions/tensions.ts";
import { mark } from "./markers.ts";
import { type Part, shareOf } from "./share.ts";

/** The pairs of chunks that the other two archetypes brought together: bindings, and claims with their answers. */
function broughtTogether({ placed }: Reading): [string, string][] {
  const asked = new Map(placed("question").map((question) => [question.chunk_id, question.scope_id]));
  return [
    ...placed("binding").map((binding): [string, string] => [binding.chunk_id, binding.scope_id]),
    ...placed("answer").map((answer): [string, string] => [answer.chunk_id, asked.get(answer.scope_id) ?? ""]),
  ];
}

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
    const pairs = new Map<string, [Note, Note]>();
    for (const ids of broughtTogether(reading)) {
      const [a, b] = ids.toSorted().map((id) => notes.get(id));
      if (a && b && a !== b && !surveyed.examined.has(pairKey(...ids))) pairs.set(pairKey(...ids), [a, b]);
    }
    await mark(reading, (await lookCloser([...pairs.values()], models, adviser)).filter(clears));
  }
}
