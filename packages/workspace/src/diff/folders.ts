import type { Field, Placement } from "@fieldwork/core";
import type { FieldDiff } from "./shape.ts";

/** A chunk with a fixed id whose file is in another folder, which makes it a member of another scope. */
export interface MovedChunk {
  id: string;
  from: string;
  to: string;
}

/**
 * Takes out what merely follows from where files lie: folders with no file of their own, and the memberships that a
 * moved file swaps. A move is told once instead, as a rename or under `moved`.
 */
export function withoutFolders(
  { chunks, placements }: FieldDiff,
  before: Field,
  after: Field,
): FieldDiff & { chunks: { moved: MovedChunk[] } } {
  const isBare = (field: Field, id: string): boolean => field.file(id)?.chunk.origin === "folder";
  const folderOf = (field: Field, id: string): string | undefined => {
    const parent = field.file(id)?.chunk.parent;
    return parent === undefined ? undefined : field.resolve(parent, "folder")[0];
  };
  const isByFolder = (field: Field, { chunk_id, scope_id, type }: Placement): boolean =>
    type === "instance" && folderOf(field, chunk_id) === scope_id;
  const moved = placements.added.flatMap((placement) => {
    const { chunk_id: id, scope_id: to } = placement;
    const from = folderOf(before, id);
    return isByFolder(after, placement) && from !== undefined && from !== to ? { id, from, to } : [];
  });
  const relocated = new Set([...moved.map(({ id }) => id), ...chunks.renamed.flatMap(({ from, to }) => [from, to])]);
  const followsFromFolder = (field: Field, placement: Placement): boolean =>
    isByFolder(field, placement) && (relocated.has(placement.chunk_id) || isBare(field, placement.chunk_id));
  return {
    chunks: {
      ...chunks,
      added: chunks.added.filter(({ id }) => !isBare(after, id)),
      removed: chunks.removed.filter(({ id }) => !isBare(before, id)),
      moved,
    },
    placements: {
      ...placements,
      added: placements.added.filter((placement) => !followsFromFolder(after, placement)),
      removed: placements.removed.filter((placement) => !followsFromFolder(before, placement)),
    },
  };
}
