import { isDeepStrictEqual } from "node:util";
import {
  type Changes,
  type Chunk,
  detailOf,
  Field,
  Overlay,
  oneLine,
  openingLine,
  type Placement,
  placementKey,
  type Records,
} from "@fieldwork/core";
import type { Entries } from "@fieldwork/store/store";
import { type ChunkChange, shapeDifference } from "@fieldwork/workspace/diff/shape";

/** One thing that a commit did to the chunk `id`. */
export type LogEvent = { id: string } & (
  | { action: "added" | "removed"; file?: string; gist: string }
  | { action: "edited"; file?: string; keys: string[] }
  /** `from` is its former id or, where the id is fixed, its former file. */
  | { action: "moved"; from: string; file: string }
  | { action: "placed" | "unplaced" | "revised"; placement: Placement }
);

interface Side {
  chunks: Map<string, Chunk>;
  files: Map<string, string>;
  placements: Map<string, Placement>;
}

/**
 * What became of some files in one commit. Rebuilding the whole state of that day would cost every change since, so
 * references are resolved against today's records under these versions, and `recall` names the chunks that are gone.
 */
export function eventsBetween(
  today: Records,
  [was, is]: readonly [Entries, Entries],
  recall: (reference: string) => string,
): LogEvent[] {
  const [before, after] = [sideOf(today, was, recall), sideOf(today, is, recall)];
  const { chunks, placements } = shapeDifference({
    chunks: changesBetween(before.chunks, after.chunks),
    placements: changesBetween(before.placements, after.placements),
  });
  const refiled = [...after.files].flatMap(([id, file]) => {
    const from = before.files.get(id) ?? file;
    return from === file ? [] : { from, to: id };
  });
  const whole = (action: "added" | "removed", { id, body }: Chunk): LogEvent => ({
    action,
    id,
    file: (action === "added" ? after : before).files.get(id),
    gist: oneLine(openingLine(body), 100),
  });
  const placing = (action: "placed" | "unplaced" | "revised", placement: Placement): LogEvent => ({
    action,
    id: placement.chunk_id,
    placement,
  });
  return [
    ...[...chunks.renamed, ...refiled].map(
      ({ from, to }): LogEvent => ({ action: "moved", id: to, from, file: after.files.get(to) ?? "" }),
    ),
    ...chunks.added.map((chunk) => whole("added", chunk)),
    ...chunks.changed.map(
      (change): LogEvent => ({
        action: "edited",
        id: change.id,
        file: after.files.get(change.id),
        keys: keysOf(change),
      }),
    ),
    ...chunks.removed.map((chunk) => whole("removed", chunk)),
    ...placements.added.map((placement) => placing("placed", placement)),
    ...placements.changed.map((change) => placing("revised", change.after)),
    ...placements.removed.map((placement) => placing("unplaced", placement)),
  ];
}

function sideOf(today: Records, entries: Entries, recall: (reference: string) => string): Side {
  const side: Side = { chunks: new Map(), files: new Map(), placements: new Map() };
  let field: Field | undefined;
  const idOf = (reference: string, path: string): string => {
    field ??= new Field(new Overlay(today, entries));
    const [id, ...others] = field.resolve(reference, "reference", path);
    return id === undefined || others.length > 0 ? recall(reference) : id;
  };
  for (const [path, entry] of entries) {
    if (!entry) continue;
    const { chunk, placements } = entry.record;
    if (chunk) {
      const name = chunk.explicitName && chunk.name;
      side.chunks.set(chunk.id, { id: chunk.id, name, spec: chunk.spec ?? {}, body: entry.body, placements: [] });
      side.files.set(chunk.id, path);
    }
    // A folder's placements are told as adding and moving, and a link as an edit of the text.
    for (const written of placements.filter(({ via }) => via === "reference")) {
      const chunk_id = written.chunk === undefined ? (chunk?.id ?? "") : idOf(written.chunk, path);
      const placement = { chunk_id, scope_id: idOf(written.scope, path), ...detailOf(written) };
      side.placements.set(placementKey(placement), placement);
    }
  }
  return side;
}

function changesBetween<T>(was: ReadonlyMap<string, T>, is: ReadonlyMap<string, T>): Changes<T> {
  return {
    added: [...is].flatMap(([key, item]) => (was.has(key) ? [] : [item])),
    removed: [...was].flatMap(([key, item]) => (is.has(key) ? [] : [item])),
    changed: [...is].flatMap(([key, after]) => {
      const before = was.get(key);
      return before === undefined || isDeepStrictEqual(before, after) ? [] : { before, after };
    }),
  };
}

function keysOf({ name, spec, keys, text }: ChunkChange): string[] {
  return [
    ...(name ? ["name"] : []),
    ...(spec ? ["spec"] : []),
    ...keys.map(({ key }) => key),
    ...(text ? ["text"] : []),
  ];
}
