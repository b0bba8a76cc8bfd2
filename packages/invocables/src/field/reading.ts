import type { Chunk, Client, Placement } from "@fieldwork/client";
import { type Note, notesOf, writtenByPeople } from "../notes/note.ts";

/** The part of the client that an archetype uses, so that a test can stand in for the engine. */
export type FieldClient = Pick<Client, "field" | "scope" | "apply" | "wait" | "embed" | "judge" | "progress">;

export interface Reading {
  field: string;
  notes: Note[];
  /** The notes differ from those of the reading before. Findings alone do not make them differ. */
  isNew: boolean;
  placed(kind: string): Placement[];
}

/** A deep scope also holds the chunks that merely relate to the field. */
function membersOf(field: string, chunks: Chunk[]): Chunk[] {
  const scopes = new Set([field, ...chunks.map((chunk) => chunk.id)]);
  return chunks.filter(({ placements }) =>
    placements.some(({ type, scope_id }) => type === "instance" && scopes.has(scope_id)),
  );
}

/**
 * Reads the field now, and again after each burst of writes, until it is quiet. It waits out a burst before it
 * reads, since a read after every write would cost the whole field each time.
 */
export async function* readings(client: FieldClient): AsyncGenerator<Reading> {
  const field = await client.field();
  let written: string | undefined;
  let notes: Note[] = [];
  for (;;) {
    const { head, chunks } = await client.scope([field], { deep: true });
    const members = membersOf(field, chunks.items);
    const placements = members.flatMap((chunk) => chunk.placements);
    const current = JSON.stringify(writtenByPeople(members));
    const isNew = current !== written;
    if (isNew) [written, notes] = [current, notesOf(members)];
    yield { field, notes, isNew, placed: (kind) => placements.filter((placement) => placement.kind === kind) };

    let state = await client.wait(head);
    if (state.quiet) return;
    while (!state.quiet) state = await client.wait(state.head);
  }
}
