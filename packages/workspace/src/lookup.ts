import { type Field, FieldworkError, isDocument, KEY, RESERVED_FIELDS } from "@fieldwork/core";
import type { Layout } from "@fieldwork/store/layout";
import { type Workspace, workspacePath } from "./workspace.ts";

/** The ids that a person could mean by an id, a name, or a path from where they are. */
export function meanings(
  workspace: Workspace,
  { field, layout }: { field: Field; layout: Layout },
  typed: string,
): string[] {
  const reference = typed.normalize().replace(/(?<=.)\/$/, "");
  const ids = field.resolve(reference);
  // A file's name means the one in this folder first, as paths are printed from here.
  if (ids.length === 1 && !reference.startsWith(".") && !isDocument(reference)) return ids;
  const location = layout.locationOf(workspacePath(workspace, typed));
  const byPath = location === undefined ? [] : field.resolve(location, "folder");
  return byPath.length > 0 ? byPath : ids;
}

/** The one id that `typed` means. The default hint names other chunks, so pass a `hint` for an agent that may not see them all. */
export function lookUp(
  workspace: Workspace,
  state: { field: Field; layout: Layout },
  typed: string,
  hint?: string,
): string {
  const [id, ...others] = meanings(workspace, state, typed);
  if (id === undefined)
    throw new FieldworkError("NOT_FOUND", `There is no note or field "${typed}".`, {
      hint: hint ?? notFoundHint(state, typed),
    });
  if (others.length > 0) {
    throw new FieldworkError("USAGE", `"${typed}" could mean ${[id, ...others].slice(0, 8).join(" or ")}.`, {
      hint: "Give the whole id.",
    });
  }
  return id;
}

const MOST_NAMED = 8;

function notFoundHint(state: { field: Field }, typed: string): string {
  const part = typed.normalize().toLowerCase();
  const near = state.field.records
    .all()
    .flatMap(({ chunk }) => (chunk?.id.toLowerCase().includes(part) ? chunk.id : []));
  if (near.length > 0 && near.length <= MOST_NAMED) return `Did you mean ${near.sort().join(" or ")}?`;
  return fieldsHint(state);
}

function fieldsHint(state: { field: Field }): string {
  const fields = fieldsOfNotes(state);
  if (fields.length === 0)
    return "There are no notes yet. Copy some in with `fieldwork import`, or read a folder in place with `fieldwork mount`.";
  const listed = `${fields.slice(0, MOST_NAMED).join(", ")}${fields.length > MOST_NAMED ? " and more" : ""}`;
  return `The fields: ${listed}. \`fieldwork scope <field>\` lists its notes, and \`fieldwork search\` finds one by its words.`;
}

/** What a command works on when it is given no field. */
export function onlyField(state: { field: Field }): string {
  const [field, ...others] = fieldsOfNotes(state);
  if (field !== undefined && others.length === 0) return field;
  throw new FieldworkError("USAGE", "Name the field with --field.", { hint: fieldsHint(state) });
}

/** The top-level fields that hold notes. */
export function fieldsOfNotes({ field }: { field: Field }): string[] {
  const { records } = field;
  const folders = records.keys(KEY.inside("")).map((key) => key.slice(KEY.inside("").length));
  // A field may hold nothing but its own text, or generated records.
  const described = records
    .find(KEY.irregular)
    .flatMap(({ path }) => /^fields\/([^/]+)\/_index\.md$/.exec(path)?.[1] ?? []);
  const tops = new Set([
    ...folders.filter((at) => !at.includes("/") && records.count(KEY.inside(at)) > 0),
    ...described,
  ]);
  return [...tops]
    .filter((top) => !RESERVED_FIELDS.includes(top))
    .flatMap((top) => field.resolve(top, "folder"))
    .sort();
}
