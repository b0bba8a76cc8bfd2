import { isDeepStrictEqual } from "node:util";
import {
  type Change,
  type Changes,
  type Chunk,
  type Difference,
  detailOf,
  lastSegment,
  type Placement,
  placementKey,
  type Spec,
} from "@fieldwork/core";
import { type WordChange, wordChanges } from "@fieldwork/core/diff/words";
import { readingOf } from "@fieldwork/store/format/markdown";
import { findRenames } from "./renames.ts";

export interface ChunkChange {
  id: string;
  name?: Change<string | undefined>;
  spec?: Change<Spec>;
  /** A key that one side lacks has no value on that side. */
  keys: ({ key: string } & Partial<Change<unknown>>)[];
  text?: WordChange[];
}

export interface FieldDiff {
  chunks: { added: Chunk[]; removed: Chunk[]; changed: ChunkChange[]; renamed: { from: string; to: string }[] };
  placements: Changes<Placement>;
}

/** The key that a placement has once its ends have their new ids. */
export function keyAfterRenames(placement: Placement, newIds: ReadonlyMap<string, string>): string {
  const renamed = (id: string): string => newIds.get(id) ?? id;
  return placementKey({ ...placement, chunk_id: renamed(placement.chunk_id), scope_id: renamed(placement.scope_id) });
}

/** A difference as people read it: by key and by word, with a moved note as one rename rather than a loss and a gain. */
export function shapeDifference({ chunks, placements }: Difference): FieldDiff {
  const pairs = findRenames(chunks.removed, chunks.added);
  const newIds = new Map(pairs.map(({ before, after }) => [before.id, after.id]));
  const arrived = new Set(newIds.values());
  const gone = new Map(placements.removed.map((placement) => [keyAfterRenames(placement, newIds), placement]));
  const made = new Set(placements.added.map(placementKey));
  const carried = placements.added.flatMap((after) => {
    const before = gone.get(placementKey(after));
    return before && !isDeepStrictEqual(detailOf(before), detailOf(after)) ? { before, after } : [];
  });
  return {
    chunks: {
      added: chunks.added.filter(({ id }) => !arrived.has(id)),
      removed: chunks.removed.filter(({ id }) => !newIds.has(id)),
      changed: [...chunks.changed, ...pairs].flatMap(chunkChange),
      renamed: pairs.map(({ before, after }) => ({ from: before.id, to: after.id })),
    },
    placements: {
      added: placements.added.filter((placement) => !gone.has(placementKey(placement))),
      removed: placements.removed.filter((placement) => !made.has(keyAfterRenames(placement, newIds))),
      changed: [...placements.changed, ...carried],
    },
  };
}

function chunkChange({ before, after }: Change<Chunk>): ChunkChange[] {
  const change: ChunkChange = { id: after.id, keys: [] };
  const followsFile = before.id !== after.id && [before, after].every(({ id, name }) => name === lastSegment(id));
  if (before.name !== after.name && !followsFile) change.name = { before: before.name, after: after.name };
  if (!isDeepStrictEqual(before.spec, after.spec)) change.spec = { before: before.spec, after: after.spec };
  for (const key of new Set([...Object.keys(before.body), ...Object.keys(after.body)])) {
    if (key !== "text" && !isDeepStrictEqual(before.body[key], after.body[key]))
      change.keys.push({ key, before: before.body[key], after: after.body[key] });
  }
  const [was = "", is = ""] = [before.body.text, after.body.text];
  if (was !== is && readingOf(was) !== readingOf(is)) change.text = wordChanges(was, is, { ignoreWrapping: true });
  return change.name || change.spec || change.text || change.keys.length > 0 ? [change] : [];
}
