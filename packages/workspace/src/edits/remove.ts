import { excerptedIn, type Field, FieldworkError, KEY, oneLine, QUESTION } from "@fieldwork/core";
import { removeChunk } from "@fieldwork/store/plan/declare";
import { Draft } from "@fieldwork/store/plan/draft";
import { lookUp } from "../lookup.ts";
import type { Workspace } from "../workspace.ts";
import { type EditOptions, type Saved, saveDraft, workingSource } from "./save.ts";

export interface RemoveOptions extends EditOptions {
  recursive?: boolean;
  /** Also removes a file whose content git does not have. */
  force?: boolean;
}

/** Removes a chunk with every placement of it or on it, and the generated questions that were about it alone. */
export async function remove(
  workspace: Workspace,
  reference: string,
  options: RemoveOptions,
): Promise<Saved & { id: string; removed: string[]; linked_from: string[] }> {
  const source = await workingSource(workspace);
  const { field } = source;
  const id = lookUp(workspace, source, reference);
  if (field.isFolder(id) && !options.recursive) {
    throw new FieldworkError("VALIDATION_ERROR", `${id} is a folder that holds notes.`, {
      hint: "Add --recursive to remove them all.",
    });
  }
  const notes = innermostFirst(field, id);
  const removed = [
    ...questionsOnlyAbout(field, new Set(notes)),
    ...excerptsAbout(field, notes),
    ...partsOf(field, notes),
    ...notes,
  ];
  const draft = new Draft(source);
  // A folder without a file of its own goes with its last member.
  for (const each of removed) if (draft.field.file(each)) removeChunk(draft, each);

  const links = notes.flatMap((note) => field.placedOnto(note)).filter(({ written }) => written.via.endsWith("link"));
  const linkedFrom = [...new Set(links.map(({ file }) => file.path))].filter((path) => draft.files.get(path) !== null);
  const discarded = options.force ? [...draft.files.keys()].filter((path) => draft.files.get(path) === null) : [];
  const saving = { ...options, discarded, hint: "Commit it first, or add --force." };
  const saved = await saveDraft(workspace, draft, oneLine(`Remove ${id}`, 200), saving);
  return { id, removed, linked_from: linkedFrom, ...saved };
}

function innermostFirst(field: Field, id: string): string[] {
  const members = field.records.find(KEY.inside(field.file(id)?.chunk.location ?? ""));
  return [...members.flatMap(({ chunk }) => (chunk ? innermostFirst(field, chunk.id) : [])), id];
}

/** The breaker's parts repeat their note's text, and a thought needs its question. Neither outlives it. */
function partsOf(field: Field, gone: readonly string[]): string[] {
  return gone
    .flatMap((id) => field.placementsOn(id))
    .flatMap(({ kind, chunk_id }) =>
      kind === "thought" || (kind === "part" && field.file(chunk_id)?.chunk.contentKey) ? chunk_id : [],
    );
}

/** An excerpt is there only to carry a tension between two passages. */
function excerptsAbout(field: Field, gone: readonly string[]): string[] {
  const related = new Set(gone.flatMap((id) => field.placementsOn(id)).map(({ chunk_id }) => chunk_id));
  return [...related].filter(
    (id) => field.file(id)?.chunk.contentKey !== undefined && excerptedIn(field.body(id).text, field.placementsOf(id)),
  );
}

function questionsOnlyAbout(field: Field, gone: ReadonlySet<string>): string[] {
  const asking = [...gone].flatMap((id) => field.placementsOn(id)).filter(({ kind }) => kind === "question");
  const isOrphan = (id: string): boolean =>
    field.file(id)?.chunk.contentKey !== undefined &&
    field.typesOf(id).includes(QUESTION) &&
    field.placementsOf(id).every(({ type, scope_id }) => type === "instance" || gone.has(scope_id));
  return [...new Set(asking.map(({ chunk_id }) => chunk_id))].filter(isOrphan);
}
