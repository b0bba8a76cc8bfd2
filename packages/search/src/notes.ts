import { type Field, isEngineRecord, type View } from "@fieldwork/core";

/** Whether a chunk is something that the team wrote down, and no rule, skill or record of the machinery. */
function isNote(field: Field, id: string): boolean {
  const path = field.file(id)?.path ?? "";
  return (
    Boolean(field.body(id).text) &&
    !isEngineRecord(path) &&
    !/^(?:policies|patterns|core|fields\/(?:invocables|agents|wires))\//.test(path)
  );
}

export const notesOnly = (view: View): View => ({
  ...view,
  readable: (id) => view.readable(id) && isNote(view.field, id),
});
