import type { Chunk, Client, Placement } from "@fieldwork/client";

/** The part of the client that an archetype uses, so that a test can stand in for the engine. */
export type FieldClient = Pick<Client, "field" | "scope" | "apply" | "wait" | "embed" | "judge" | "progress">;

export interface Reading {
  field: string;
  head: string;
  /** The field's members, without the chunks that merely relate to it. */
  chunks: Chunk[];
  placed(kind: string): Placement[];
}

export async function readField(client: FieldClient): Promise<Reading> {
  const field = await client.field();
  const { head, chunks } = await client.scope([field], { deep: true });
  const scopes = new Set([field, ...chunks.items.map((chunk) => chunk.id)]);
  const members = chunks.items.filter(({ placements }) =>
    placements.some(({ type, scope_id }) => type === "instance" && scopes.has(scope_id)),
  );
  const placements = members.flatMap((chunk) => chunk.placements);
  return { field, head, chunks: members, placed: (kind) => placements.filter((placement) => placement.kind === kind) };
}
