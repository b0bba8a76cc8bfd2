import type { Placement } from "@fieldwork/client";
import { type PairFinding, placePair } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Reading, readField } from "../field/reading.ts";
import { type Note, notesOf, pairKey } from "../notes/note.ts";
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

/** Marks the notes that should cohere and do not. It writes no content and certifies nothing. */
export async function sentinel(client: FieldClient): Promise<void> {
  const models = modelsOf(client);
  let reading = await readField(client);
  const notes = new Map(notesOf(reading.chunks).map((note) => [note.id, note]));

  const isOpen = ({ chunk_id, scope_id, quotes = [] }: Placement): boolean =>
    [chunk_id, scope_id].every((id, at) => squeezed(notes.get(id)?.text ?? "").includes(squeezed(quotes[at] ?? "")));
  const place = async (tensions: PairFinding[]): Promise<void> => {
    const open = new Set(
      reading
        .placed("tension")
        .filter(isOpen)
        .map((p) => pairKey(p.chunk_id, p.scope_id)),
    );
    for (const tension of tensions) {
      if (!open.has(pairKey(tension.a.id, tension.b.id))) await placePair(client, "tension", tension);
    }
  };

  const { tensions, examined } = await survey([...notes.values()], models);
  await place(tensions);

  let quiet = false;
  while (!quiet) {
    reading = await readField(client);
    const fresh = broughtTogether(reading).flatMap((ids): [Note, Note][] => {
      const [a, b] = ids.toSorted().map((id) => notes.get(id));
      if (!a || !b || a === b || examined.has(pairKey(a.id, b.id))) return [];
      examined.add(pairKey(a.id, b.id));
      return [[a, b]];
    });
    await place(await lookCloser(fresh, models));
    quiet = await settle(client, reading.head);
  }
}

/** Waits out the siblings' writes, since a read after each would cost the whole field. True if there were none. */
async function settle(client: FieldClient, since: string): Promise<boolean> {
  let state = await client.wait(since);
  const wasQuiet = state.quiet;
  while (!state.quiet) state = await client.wait(state.head);
  return wasQuiet;
}
