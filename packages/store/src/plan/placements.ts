import { isDeepStrictEqual } from "node:util";
import {
  detailOf,
  type Field,
  FieldworkError,
  type FileRecord,
  isSymmetric,
  memo,
  type Placed,
  type Placement,
  placementKey,
  quotesStand,
} from "@fieldwork/core";
import { slug } from "../file-names.ts";
import { readFrontMatter } from "../format/front-matter.ts";
import { entriesUnder } from "../format/parse.ts";
import { editChunk } from "../format/write.ts";
import { type Data, writeYaml } from "../format/yaml.ts";
import { PLACEMENT_EXTENSION } from "../layout.ts";
import type { Draft } from "./draft.ts";
import { storagePath } from "./storage.ts";

/** A placement's details as keys of a file. `text` is the chunk's, which may not be in the field yet. */
export function detailKeys(field: Field, placement: Placement, text: string | undefined): Data {
  const { type: _, ...keys } = detailOf(placement);
  const verbatim =
    placement.kind === "tension" && quotesStand(placement.quotes, [text, field.body(placement.scope_id).text]);
  return verbatim ? { ...keys, verbatim } : keys;
}

function copiesBetween(field: Field, { chunk_id, scope_id, type, kind }: Placement): Placed[] {
  const backward = isSymmetric({ type, kind })
    ? field.placedFrom(scope_id).filter(({ placement }) => placement.scope_id === chunk_id)
    : [];
  const forward = field.placedFrom(chunk_id).filter(({ placement }) => placement.scope_id === scope_id);
  return [...forward, ...backward].filter(
    ({ placement }) => placement.type === type && (kind === undefined || placement.kind === kind),
  );
}

/** Places an existing chunk. The placement gets a file of its own, so the chunk's file is never rewritten for it. */
export function place(draft: Draft, placement: Placement): void {
  const { field } = draft;
  const copies = copiesBetween(field, placement).filter(
    (copy) => placementKey(copy.placement) === placementKey(placement),
  );
  const saysAsMuch = ({ placement: copy }: Placed): boolean => {
    const turned = copy.chunk_id === placement.chunk_id ? copy : { ...copy, quotes: copy.quotes?.toReversed() };
    return isDeepStrictEqual(detailOf(turned), { ...detailOf(turned), ...detailOf(placement) });
  };
  if (copies.some(saysAsMuch)) return;

  // New details replace the old ones. A copy without details cannot conflict with them, so it stays.
  const detailed = copies.filter(({ placement: { seq, why, quotes, score } }) =>
    [seq, why, quotes, score].some((value) => value !== undefined),
  );
  removeCopies(draft, detailed);
  const { chunk_id: chunk, scope_id: scope, type, kind } = placement;
  const merged = {
    ...detailed.find((copy) => copy.placement.chunk_id === chunk)?.placement,
    ...detailOf(placement),
    chunk_id: chunk,
    scope_id: scope,
  };
  const { path } = storagePath(draft.field, [chunk, scope], slug(kind ?? type, 20), PLACEMENT_EXTENSION);
  draft.write(
    path,
    writeYaml({ chunk, scope, type, ...detailKeys(draft.field, merged, draft.field.body(chunk).text) }),
  );
}

/** Removes every copy of a placement; with no `kind`, those of every kind. */
export function unplace(draft: Draft, placement: Placement): void {
  const copies = copiesBetween(draft.field, placement);
  const written = copies.filter((copy) => copy.written.via === "reference");
  const derived =
    copies.find((copy) => copy.written.via === "folder") ?? (written.length === 0 ? copies[0] : undefined);
  if (derived) {
    const { chunk_id, scope_id } = placement;
    const [cause, hint] =
      derived.written.via === "folder"
        ? ["its file is in that folder", "Move the file with `fieldwork mv`."]
        : ["its text links there", "Remove the link from the text."];
    throw new FieldworkError("VALIDATION_ERROR", `${chunk_id} is tied to ${scope_id} because ${cause}. ${hint}`, {
      file: derived.file.path,
    });
  }
  removeCopies(draft, written);
}

/** Deletes placement files, and takes entries out of front matter. */
export function removeCopies(draft: Draft, copies: readonly Placed[]): void {
  const byFile = new Map<FileRecord, Placed[]>();
  for (const copy of copies) if (copy.written.via === "reference") memo(byFile, copy.file, () => []).push(copy);
  for (const [file, held] of byFile) {
    if (!file.chunk) draft.write(file.path, null);
    else
      editEntries(draft, file, (entry, written) => (held.some((copy) => copy.written === written) ? undefined : entry));
  }
}

/** Maps each entry under `instance` and `relates` in a chunk's front matter; undefined removes it. */
export function editEntries(
  draft: Draft,
  file: FileRecord,
  change: (entry: unknown, written: Placed["written"] | undefined) => unknown,
): void {
  draft.edit(file, (source) => {
    const data = readFrontMatter(source)?.data ?? {};
    const keys: Data = {};
    for (const type of ["instance", "relates"] as const) {
      const written = file.placements.filter((placement) => placement.via === "reference" && placement.type === type);
      const entries = entriesUnder(data, type);
      const changed = entries.map((entry, at) => change(entry, written[at])).filter((entry) => entry !== undefined);
      if (!isDeepStrictEqual(changed, entries))
        keys[type] = Array.isArray(data[type]) && changed.length > 0 ? changed : changed[0];
    }
    return editChunk(source, keys);
  });
}
