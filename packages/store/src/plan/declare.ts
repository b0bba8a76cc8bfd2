import {
  type ChunkFile,
  contractOf,
  type DeclaredChunk,
  digest,
  FieldworkError,
  hasPosition,
  lastPosition,
  lastSegment,
  type Placement,
} from "@fieldwork/core";
import { slug } from "../file-names.ts";
import { readFrontMatter } from "../format/front-matter.ts";
import { structuralKeys } from "../format/parse.ts";
import { editBody, editChunk, splitBody, writeChunk } from "../format/write.ts";
import type { Data } from "../format/yaml.ts";
import { Draft, type Source } from "./draft.ts";
import { detailKeys, place, removeCopies, unplace } from "./placements.ts";
import { storagePath } from "./storage.ts";

/** A declared chunk whose scopes are ids. `path` is where a person wants it; without one it goes to storage. */
export type PlannedChunk = DeclaredChunk & { path?: string };
type Located = PlannedChunk & { id: string; path: string };

export interface DeclarationPlan {
  draft: Draft;
  chunks: { id: string; created: boolean }[];
}

/** Turns a declaration into file changes. Rights and specs are checked later, on the resulting state. */
export function planDeclaration(source: Source, declared: readonly PlannedChunk[]): DeclarationPlan {
  const located = declared.map((chunk) => locate(source, chunk));
  const plan = draftAll(source, located);
  // The declaration may itself make a scope ordered. Only in that case is the costlier resulting state consulted.
  const mayOrder = declared.some(({ spec, removed, path }) => spec || removed || path !== undefined);
  const ids = new Set(located.map(({ id }) => id));
  const isOrdered = (scope: string): boolean =>
    contractOf(mayOrder || ids.has(scope) ? plan.draft.field : source.field, scope)?.ordered === true;
  const next = new Map<string, number>();
  const numbered = located.map((chunk) => ({
    ...chunk,
    placements: chunk.placements?.map((placement) => {
      const { scope_id: scope, type, seq, removed } = placement;
      if (type !== "instance" || removed || !isOrdered(scope)) return placement;
      if (seq === undefined && hasPosition(source.field, chunk.id, scope)) return placement;
      const last = next.get(scope) ?? lastPosition(source.field, scope);
      next.set(scope, seq === undefined ? last + 1 : Math.max(last, seq));
      return { ...placement, seq: seq ?? last + 1 };
    }),
  }));
  return next.size > 0 ? draftAll(source, numbered) : plan;
}

/** Gives a chunk the id and the path that it will have if it is new. */
function locate({ field, layout }: Source, chunk: PlannedChunk): Located {
  if (chunk.path !== undefined)
    return { ...chunk, path: chunk.path, id: chunk.id ?? layout.slotOf(chunk.path)?.location ?? "" };
  const scopes = (chunk.placements ?? [])
    .toSorted((a, b) => Number(b.type === "instance") - Number(a.type === "instance"))
    .map(({ scope_id }) => scope_id);
  const type = scopes.find((id) => field.isBuiltin(id));
  const {
    path,
    home = "generated",
    name,
  } = storagePath(field, scopes, slug(chunk.name ?? lastSegment(type ?? "chunk"), 30), ".md");
  return { ...chunk, path, id: chunk.id ?? `${home}/${chunk.key === undefined ? name : digest(chunk.key, 12)}` };
}

function draftAll(source: Source, located: readonly Located[]): DeclarationPlan {
  const draft = new Draft(source);
  const chunks = located.map((chunk) => {
    const file = draft.field.file(chunk.id);
    if (chunk.removed) removeChunk(draft, chunk.id);
    else if (!file) create(draft, chunk);
    // If both have a content key, the existing chunk is the declared one, and keeps its wording.
    else if (chunk.key === undefined || file.chunk.contentKey === undefined) update(draft, file, chunk);
    if (file && !chunk.removed) {
      for (const { removed, ...placement } of chunk.placements ?? [])
        (removed ? unplace : place)(draft, { ...placement, chunk_id: chunk.id });
    }
    return { id: chunk.id, created: !file };
  });
  return { draft, chunks };
}

const specKey = (spec: PlannedChunk["spec"]): Data | undefined =>
  spec && Object.keys(spec).length > 0 ? spec : undefined;

function create(draft: Draft, { id, path, key, name, spec, body = {}, placements = [] }: Located): void {
  const slot = draft.source.layout.slotOf(path);
  const entriesOf = (type: Placement["type"]): unknown[] | undefined => {
    const entries = placements.flatMap((placement) => {
      if (placement.type !== type || placement.removed) return [];
      const details = detailKeys(draft.field, { ...placement, chunk_id: id }, body.text);
      if (Object.keys(details).length > 0) return { scope: placement.scope_id, ...details };
      const byFolder =
        type === "instance" &&
        slot?.parent !== undefined &&
        slot.parent === (draft.field.file(placement.scope_id)?.chunk.location ?? placement.scope_id);
      return byFolder ? [] : placement.scope_id;
    });
    return entries.length > 0 ? entries : undefined;
  };
  const { keys, text } = splitBody(body);
  const structure = {
    id: id === slot?.location ? undefined : id,
    content_key: key && digest(key, 12),
    name,
    instance: entriesOf("instance"),
    relates: entriesOf("relates"),
    spec: specKey(spec),
  };
  draft.write(path, writeChunk({ ...structure, ...keys }, text));
}

function requireFile(file: ChunkFile | undefined, id: string): asserts file is ChunkFile {
  if (!file) throw new FieldworkError("NOT_FOUND", `There is no note ${id}.`);
  if (file.chunk.origin === "builtin")
    throw new FieldworkError("VALIDATION_ERROR", `${id} is built in, and cannot be changed.`);
}

function update(draft: Draft, file: ChunkFile, { id, name, spec, body }: Located): void {
  const renamed = name !== undefined && name !== file.chunk.name;
  if (!renamed && !spec && !body) return;
  requireFile(file, id);
  const { layout } = draft.source;
  if (file.chunk.origin === "folder")
    draft.write(`${layout.folderOf(file.chunk.location)}/_index.md`.replace(/^\.\//, ""), "");
  for (const copy of draft.field.copies(id)) {
    const slot = layout.slotOf(copy.path);
    if (!slot) throw new FieldworkError("VALIDATION_ERROR", `${id} has no file that can be changed.`);
    if (renamed && !structuralKeys(slot).includes("name")) {
      throw new FieldworkError("VALIDATION_ERROR", `${id} is in a mounted folder, where its name is its file's name.`);
    }
    draft.edit(copy, (source) => {
      const edited = body ? editBody(source, body, structuralKeys(slot, readFrontMatter(source)?.data)) : source;
      return editChunk(edited, { ...(renamed && { name }), ...(spec && { spec: specKey(spec) }) });
    });
  }
}

/** Removes a chunk's files, and every placement of it or on it that is written elsewhere. Links in text stay. */
export function removeChunk(draft: Draft, id: string): void {
  const { field } = draft;
  const file = field.file(id);
  requireFile(file, id);
  if (field.isFolder(id))
    throw new FieldworkError("VALIDATION_ERROR", `${id} is a folder that still holds notes. Remove those first.`);
  const own = field.copies(id);
  const elsewhere = [...field.placedFrom(id), ...field.placedOnto(id)].filter(
    (copy) => !own.some(({ path }) => path === copy.file.path),
  );
  removeCopies(draft, elsewhere);
  for (const { path } of own) draft.write(path, null);
}
