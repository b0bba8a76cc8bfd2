import { Access, type Field, parentOf, RESERVED_FIELDS, type Rights } from "@fieldwork/core";
import type { Layout } from "@fieldwork/store/layout";

/** The rights to read these scopes, and no more. */
export const rightsToRead = (scopes: readonly string[]): Rights => ({
  own: new Set(),
  types: new Set(),
  read: [scopes],
  write: [],
});

/**
 * Whether an edited file belongs in a run's snapshot: a dispatch with these rights may read it before or after the
 * edit, or it is a rule file.
 */
export function isRelevantTo(
  readers: readonly Rights[],
  layout: Layout,
  states: readonly Field[],
): (path: string) => boolean {
  const tests = states.flatMap((field) => readers.map((rights) => testOf(field, layout, new Access(field, rights))));
  return (path) => {
    const slot = layout.slotOf(path);
    return !slot || RESERVED_FIELDS.includes(slot.location.split("/")[0] ?? "") || tests.some((test) => test(path));
  };
}

function testOf(field: Field, layout: Layout, { canRead }: Access): (path: string) => boolean {
  const binds = (id: string): boolean =>
    field.instancesOf(id).some((member) => canRead(member) || field.instancesOf(member).some(canRead));
  return (path) => {
    const record = field.records.get(path);
    if (!record) return false;
    const { chunk } = record;
    if (chunk && chunk.origin !== "broken") return canRead(chunk.id) || (chunk.spec !== undefined && binds(chunk.id));
    const placed = chunk ? [] : field.placedBy(record);
    if (placed.length > 0)
      return placed.some(({ placement }) => canRead(placement.chunk_id) && canRead(placement.scope_id));
    // An unparsable file is placed by its folder alone.
    return field.resolve(layout.locationOf(parentOf(path) ?? "") ?? "", "folder").some(canRead);
  };
}
