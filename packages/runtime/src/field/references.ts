import {
  type Access,
  type DeclaredChunk,
  type Field,
  FieldworkError,
  LIMITS,
  nestsDeeperThan,
  newId,
  newName,
  outsideBoundary,
  parentOf,
  requireOwnNamespace,
  resolve,
} from "@fieldwork/core";

/**
 * The id that a dispatch means by a reference. A chunk that is hidden and one that does not exist get the same
 * refusal, except in a folder that the dispatch can read anyway.
 */
export function readableId(field: Field, access: Access, reference: string): string {
  if (field.file(reference) && access.canRead(reference)) return reference;
  const [id, ...others] = resolve(field.records, reference, "reference", "", access.canRead);
  if (others.length > 0)
    throw new FieldworkError(
      "INVALID_REQUEST",
      `"${reference}" could mean ${[id, ...others].slice(0, 5).join(" or ")}.`,
    );
  if (id !== undefined && access.canRead(id)) return id;
  throw missing(access, reference);
}

function missing(access: Access, reference: string): FieldworkError {
  const folder = parentOf(reference);
  return folder !== undefined && access.canRead(folder)
    ? new FieldworkError("NOT_FOUND", `There is no chunk ${reference}.`)
    : outsideBoundary(`"${reference}"`);
}

/**
 * Turns a declaration's references into ids, and refuses early whatever names something unreadable, so that no later
 * message can describe it. The rights to write are judged afterwards, on what the declaration actually changes.
 */
export function resolveDeclaration(
  field: Field,
  access: Access,
  own: string,
  declared: readonly DeclaredChunk[],
): DeclaredChunk[] {
  const born = new Set(
    declared.flatMap(({ id, removed }) => (id === undefined || removed || field.file(id) ? [] : id)),
  );
  const placed = new Set<string | undefined>();
  return declared.map((chunk) => {
    const { id, removed, body, name, spec } = chunk;
    // A reserved key goes one level down when it is written.
    if (nestsDeeperThan(LIMITS.nesting - 1, body))
      throw new FieldworkError("INVALID_REQUEST", `A body is nested ${LIMITS.nesting} or more levels deep.`);
    if (id === undefined && removed) throw new FieldworkError("INVALID_REQUEST", "A removal needs the chunk's id.");
    // A hidden chunk counts as new here, or the refusal would tell that it exists.
    const known = id !== undefined && field.file(id) && access.canRead(id) ? field.file(id)?.chunk : undefined;
    if (id !== undefined && !known && !removed) requireWellFormed("id", id);
    if (name !== undefined && name !== known?.name) requireWellFormed("name", name);
    if (id !== undefined && born.has(id)) requireOwnNamespace(field, access, id);
    else if (id !== undefined && !field.file(id)) throw missing(access, id);
    else if (id !== undefined && !(removed || body || name || spec ? access.canWrite(id) : access.canRead(id)))
      throw outsideBoundary(`"${id}"`);

    const placements = (chunk.placements ?? []).map((placement) => ({
      ...placement,
      scope_id: born.has(placement.scope_id) ? placement.scope_id : readableId(field, access, placement.scope_id),
    }));
    const isNew = id === undefined || (born.has(id) && !placed.has(id));
    placed.add(id);
    // A new chunk that belongs nowhere else would be invisible even to its author.
    if (
      isNew &&
      !placements.some(({ type, scope_id, removed }) => type === "instance" && !removed && !access.isOpenType(scope_id))
    ) {
      placements.push({ scope_id: own, type: "instance" });
    }
    return { ...chunk, placements };
  });
}

function requireWellFormed(what: "id" | "name", text: string): void {
  const [issue] = (what === "id" ? newId : newName).safeParse(text).error?.issues ?? [];
  if (issue) throw new FieldworkError("INVALID_REQUEST", `The new ${what} ${JSON.stringify(text)}: ${issue.message}.`);
}
