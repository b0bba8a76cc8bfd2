import {
  type Body,
  type ChunkRecord,
  DRIFT,
  Field,
  type FileRecord,
  isEngineRecord,
  isOpen,
  KEY,
  lastSegment,
  memo,
  oneLine,
  type Placed,
  type PlacementType,
  placementKey,
  tailOf,
} from "@fieldwork/core";
import { slug } from "@fieldwork/store/file-names";

/** A placement, from the chunk that it belongs to. */
export interface NodePlacement {
  scope: string;
  type: PlacementType;
  kind?: string;
  /** Only a tension carries its reason along, and the passage of its own chunk. */
  why?: string;
  quote?: string;
  proposed?: true;
  /** A drift marker whose line has changed. A closed tension is left out altogether. */
  closed?: true;
}

/** A chunk, as much of it as a graph shows. */
export interface ChunkNode {
  id: string;
  title: string;
  /** The folder that holds it. That placement is not among its ties. */
  home?: string;
  folder?: true;
  proposed?: true;
  ties: NodePlacement[];
}

const TITLE_CHARS = 90;
const OPENING_CHARS = 600;
const DRAWN_AT_ONCE = 2000;

export function titleOf(field: Field, id: string): string {
  const chunk = field.file(id)?.chunk;
  return chunk && chunk.origin !== "builtin" ? titleFrom(chunk, field.body(id)) : lastSegment(id);
}

/** Its `title`, or its opening heading, or the name that a person gave it, or else its first line. */
function titleFrom({ id, name, parent }: ChunkRecord, { title, text = "" }: Body): string {
  const first = /\S.*/.exec(text.slice(0, OPENING_CHARS))?.[0] ?? "";
  const heading = typeof title === "string" ? title : /^#+\s(.*)/.exec(first)?.[1];
  // `add` makes up a name from a note's first words and six random letters.
  const stem = /^(.+)-[0-9a-z]{6}$/.exec(name ?? "")?.[1];
  if (heading === undefined && name && parent !== undefined && !(stem && stem === slug(first, 40))) return name;
  return oneLine((heading ?? first).replace(/[*`]|\[\[|\]\]/g, ""), TITLE_CHARS) || (name ?? id);
}

/** Says whether a file is a run's proposal, which the working tree lacks. */
export type IsProposed = (path: string) => boolean;

function dotOf(field: Field, path: string, placed: readonly Placed[], isProposed: IsProposed): ChunkNode | undefined {
  const chunk = field.records.get(path)?.chunk;
  if (!chunk || chunk.origin === "broken" || isEngineRecord(path) || chunk.id.startsWith("core/")) return undefined;
  const dot: ChunkNode = { id: chunk.id, title: titleFrom(chunk, field.records.body(path)), ties: [] };
  if (chunk.origin === "folder") dot.folder = true;
  if (isProposed(path)) dot.proposed = true;
  const seen = new Set<string>();
  for (const copy of placed) {
    const { placement, written, file } = copy;
    const { scope_id: scope, type, kind, why, quotes } = placement;
    const key = placementKey(placement);
    if (seen.has(key) || (kind === "tension" && !isOpen(field, copy))) continue;
    seen.add(key);
    if (written.via === "folder") dot.home = scope;
    else
      dot.ties.push({
        scope,
        type,
        kind,
        ...(kind === "tension" && { why, quote: quotes?.[0] }),
        proposed: isProposed(file.path) || undefined,
        closed: (kind === DRIFT && !isOpen(field, copy)) || undefined,
      });
  }
  return dot;
}

/** Every chunk but the built-in types and the engine's records. */
export function allDots(field: Field, isProposed: IsProposed): ChunkNode[] {
  const files = field.records.all();
  field.records.prefetch(
    [],
    files.flatMap(({ path, chunk }) => (chunk ? path : [])),
  );
  // One pass over the files costs far less than asking each chunk for its placements.
  const firsts = new Map<string, FileRecord>();
  const elsewhere = new Map<string, Placed[]>();
  for (const file of files) {
    if (file.chunk && file.chunk.origin !== "broken" && !firsts.has(file.chunk.id)) firsts.set(file.chunk.id, file);
    else for (const copy of field.placedBy(file)) memo(elsewhere, copy.placement.chunk_id, () => []).push(copy);
  }
  const [held, dots]: [[string, FileRecord][], ChunkNode[]] = [[...firsts], []];
  for (let at = 0; at < held.length; at += DRAWN_AT_ONCE) {
    // A field keeps all that it resolves, so each part gets one that is then thrown away.
    const [part, passing] = [held.slice(at, at + DRAWN_AT_ONCE), new Field(field.records)];
    const scopes = part.flatMap(([, { placements }]) => placements.map(({ scope }) => KEY.named(tailOf(scope))));
    field.records.prefetch(scopes);
    for (const [id, file] of part) {
      const dot = dotOf(passing, file.path, [...passing.placedBy(file), ...(elsewhere.get(id) ?? [])], isProposed);
      if (dot) dots.push(dot);
    }
  }
  return dots;
}

export function dotsOf(field: Field, ids: readonly string[], isProposed: IsProposed): ChunkNode[] {
  field.prefetch(ids, "of");
  return ids.flatMap((id) => dotOf(field, field.file(id)?.path ?? "", field.placedFrom(id), isProposed) ?? []);
}
