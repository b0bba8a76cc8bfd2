import type { Placement } from "@fieldwork/client";
import { type PairFinding, placePair } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Reading, readings } from "../field/reading.ts";
import { type Note, pairKey } from "../notes/note.ts";
import { lookCloser, survey } from "./tensions.ts";

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

/** The pairs of chunks that the other two archetypes brought together: bindings, and claims with their answers. */
function broughtTogether({ placed }: Reading): [string, string][] {
  const asked = new Map(placed("question").map((question) => [question.chunk_id, question.scope_id]));
  return [
    ...placed("binding").map((binding): [string, string] => [binding.chunk_id, binding.scope_id]),
    ...placed("answer").map((answer): [string, string] => [answer.chunk_id, asked.get(answer.scope_id) ?? ""]),
  ];
}

/** Leaves alone a marker whose quotes still stand. One that an edit has closed is replaced. */
async function mark(client: FieldClient, { placed }: Reading, tensions: PairFinding[]): Promise<void> {
  const markers = new Map(placed("tension").map((marker) => [pairKey(marker.chunk_id, marker.scope_id), marker]));
  const stands = ({ chunk_id, quotes = [] }: Placement, { a, b }: PairFinding): boolean =>
    (chunk_id === a.id ? [a, b] : [b, a]).every((note, at) => squeezed(note.text).includes(squeezed(quotes[at] ?? "")));
  for (const tension of tensions) {
    const marker = markers.get(pairKey(tension.a.id, tension.b.id));
    if (!marker || !stands(marker, tension)) await placePair(client, "tension", tension);
  }
}

/** Marks the notes that should cohere and do not. It writes no content and certifies nothing. */
export async function sentinel(client: FieldClient): Promise<void> {
  const models = modelsOf(client);
  let examined = new Set<string>();
  for await (const reading of readings(client)) {
    const tensions: PairFinding[] = [];
    if (reading.isNew) {
      const surveyed = await survey(reading.notes, models);
      examined = surveyed.examined;
      tensions.push(...surveyed.tensions);
    }
    const notes = new Map(reading.notes.map((note) => [note.id, note]));
    const fresh = broughtTogether(reading).flatMap((ids): [Note, Note][] => {
      const [a, b] = ids.toSorted().map((id) => notes.get(id));
      if (!a || !b || a === b || examined.has(pairKey(a.id, b.id))) return [];
      examined.add(pairKey(a.id, b.id));
      return [[a, b]];
    });
    await mark(client, reading, [...tensions, ...(await lookCloser(fresh, models))]);
  }
}
