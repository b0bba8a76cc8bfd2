import { acceptedTypes, type Field, FieldworkError, lastSegment, THINKING_FIELD } from "@fieldwork/core";
import { writeChunk } from "@fieldwork/store/format/write";
import { Draft } from "@fieldwork/store/plan/draft";
import { type EditOptions, type Saved, saveDraft, workingSource } from "@fieldwork/workspace/edits/save";
import { fileOf } from "@fieldwork/workspace/evidence";
import type { Workspace } from "@fieldwork/workspace/workspace";

export interface ThoughtType {
  id: string;
  name: string;
  text: string;
  /** Absent for a built-in type that has no file. */
  file?: string;
}

const FOLDER = "fields/thought-types";

export const nameOf = (field: Field, id: string): string => field.file(id)?.chunk.name ?? lastSegment(id);

/** The types that a thinking field accepts, in the order of the archetype's list. */
export function thoughtTypes(field: Field): ThoughtType[] {
  const names = field.file(THINKING_FIELD)?.chunk.spec?.accepts ?? [];
  return names.map((name) => {
    const [id, ...others] = acceptedTypes(field, THINKING_FIELD, name);
    if (id !== undefined && others.length === 0)
      return { id, name: nameOf(field, id), text: field.body(id).text ?? "", file: fileOf(field, id) };
    throw new FieldworkError("VALIDATION_ERROR", `${THINKING_FIELD} accepts "${name}", which names no single type.`, {
      file: fileOf(field, THINKING_FIELD),
      hint: `A type is a note with \`relates: [${THINKING_FIELD}]\`. \`fieldwork check\` shows what is wrong.`,
    });
  });
}

export function typeNamed(types: readonly ThoughtType[], name: string): ThoughtType {
  const type = types.find((each) => each.name === name || each.id === name);
  if (type) return type;
  throw new FieldworkError("NOT_FOUND", `There is no type of thought "${name}".`, {
    hint: `Choose from ${types.map((each) => each.name).join(", ")}.`,
  });
}

/** Writes the archetype and its built-in types to files. They keep their ids, so existing thoughts keep their types. */
export async function writeTypes(
  workspace: Workspace,
  options: EditOptions,
): Promise<Saved & { types: ThoughtType[] }> {
  const source = await workingSource(workspace);
  const { field } = source;
  const draft = new Draft(source);
  const builtIn = [THINKING_FIELD, ...thoughtTypes(field).map(({ id }) => id)].filter((id) => field.isBuiltin(id));
  for (const id of builtIn) {
    const path = `${FOLDER}/${lastSegment(id)}.md`;
    if (source.read(path) !== undefined)
      throw new FieldworkError("VALIDATION_ERROR", `${path} exists already, and is not the type ${id}.`, {
        file: path,
        hint: `Give it \`id: ${id}\`, or move it away.`,
      });
    const keys = id === THINKING_FIELD ? { spec: field.file(id)?.chunk.spec } : { relates: [THINKING_FIELD] };
    draft.write(path, writeChunk({ id, ...keys }, field.body(id).text));
  }
  const saved = await saveDraft(workspace, draft, "Write out the types of thought", options);
  return { ...saved, types: thoughtTypes(draft.field) };
}
