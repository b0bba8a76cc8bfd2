import { isEngineRecord, RESERVED_FIELDS } from "./builtins.ts";
import { countWithin } from "./census.ts";
import type { Placement } from "./chunk.ts";
import { FieldworkError } from "./errors.ts";
import type { Field } from "./field.ts";
import { memo } from "./memo.ts";
import { parentOf } from "./record.ts";
import { itemsOf, type Transition } from "./transition.ts";

/** A dispatch may do what all of its boundaries allow. Each boundary is a list of scopes. */
export interface Rights {
  /** The dispatch's own scope and its children's, which every boundary covers. */
  own: Set<string>;
  /** The types of invocables' arguments. Like built-in ones, they may be read and instantiated. */
  types: Set<string>;
  read: readonly (readonly string[])[];
  write: readonly (readonly string[])[];
  /** Whether a policy hides a chunk that reaches these scopes. */
  hides?(reached: ReadonlySet<string>, isOwn: boolean): boolean;
}

/** A dispatch's rights in one state of the field. */
export class Access {
  #readable = new Map<string, boolean>();

  constructor(
    private readonly field: Field,
    private readonly rights: Rights,
  ) {}

  readonly canRead = (id: string): boolean =>
    memo(this.#readable, id, () => this.isOpenType(id) || this.reads(this.field.lineage(id)));

  /** Whether a chunk that reaches these scopes may be read. */
  reads(reached: ReadonlySet<string>): boolean {
    return this.#covers(this.rights.read, reached) && !this.rights.hides?.(reached, this.#isOwn(reached));
  }

  isOpenType(id: string): boolean {
    return this.field.isBuiltin(id) || this.rights.types.has(id);
  }

  canWrite(id: string): boolean {
    const file = this.field.file(id);
    if (!file || file.chunk.origin === "builtin" || isEngineRecord(file.path)) return false;
    return this.canRead(id) && this.#covers(this.rights.write, this.field.lineage(id));
  }

  /** Whether the dispatch may add instances to this scope. */
  canAddInstances(id: string): boolean {
    return this.rights.own.has(id) || this.canWrite(id);
  }

  countReadable(): number {
    const { own, read, hides } = this.rights;
    // Unless a policy hides some, every instance of a readable scope is readable too.
    const opensAll = (scope: string): boolean => !hides && this.reads(this.field.lineage(scope));
    return countWithin(this.field, new Set([...own, ...(read[0] ?? [])]), this.canRead, opensAll);
  }

  /** Moves this cache of rights to a later state, in which only the `created` chunks have changed their types. */
  carriedTo(field: Field, created: Iterable<string>): Access {
    const next = new Access(field, this.rights);
    [next.#readable, this.#readable] = [this.#readable, next.#readable];
    for (const id of created) next.#readable.delete(id);
    return next;
  }

  #covers(boundaries: Rights["read"], reached: ReadonlySet<string>): boolean {
    return this.#isOwn(reached) || boundaries.every((scopes) => scopes.some((scope) => reached.has(scope)));
  }

  #isOwn(reached: ReadonlySet<string>): boolean {
    for (const scope of reached) if (this.rights.own.has(scope)) return true;
    return false;
  }
}

export function outsideBoundary(what: string): FieldworkError {
  return new FieldworkError("BOUNDARY_VIOLATION", `${what} is not within what you may read or write.`);
}

const isReserved = (id: string): boolean => RESERVED_FIELDS.includes(id.split("/")[0] ?? "");

/** Refuses a new id whose path lies in a folder that the dispatch cannot write. */
export function requireOwnNamespace(field: Field, access: Access, id: string): void {
  let folder = parentOf(id);
  while (folder !== undefined && !field.file(folder)) folder = parentOf(folder);
  if (folder === undefined ? isReserved(id) : !access.canAddInstances(folder)) throw outsideBoundary(`"${id}"`);
}

/**
 * Refuses a transition unless every record that it changes is within `access`, which describes the state before. It
 * checks the difference, not the request, so side effects count too: a new id that captures another file's reference,
 * or a removal that edits another file. Returns a test of what may be read afterwards.
 */
export function authorise(transition: Transition, access: Access): (id: string) => boolean {
  const { before, after, difference } = transition;
  const created = createdWithin(transition, access);
  const canRead = (id: string): boolean => created.has(id) || access.canRead(id);
  const canWrite = (id: string): boolean => created.has(id) || access.canWrite(id);
  const isNew = (id: string): boolean => before.file(id) === undefined;
  const label = (id: string): string => (canRead(id) || isNew(id) ? id : "another chunk");

  for (const path of transition.paths) {
    if (isEngineRecord(path)) throw new FieldworkError("BOUNDARY_VIOLATION", "Only the engine writes run records.");
    for (const { records } of [before, after]) {
      const id = records.get(path)?.chunk?.id;
      if (id !== undefined && !canWrite(id)) throw outsideBoundary(`Writing ${label(id)}`);
    }
  }
  for (const id of created) if (isReserved(id)) requireOwnNamespace(before, access, id);
  // A note at `fields/hr.md` is that folder's own chunk, so the folder's future members would join the note's scopes.
  for (const path of transition.paths) {
    const location = after.records.get(path)?.chunk?.location;
    if (location !== undefined && !location.includes("/") && before.resolve(location, "folder").length === 0)
      throw outsideBoundary(`Beginning the field ${location}`);
  }
  const allows = ({ chunk_id, scope_id, type }: Placement): boolean =>
    type === "instance"
      ? canWrite(chunk_id) && (created.has(scope_id) || access.canAddInstances(scope_id) || access.isOpenType(scope_id))
      : (canWrite(chunk_id) && canRead(scope_id)) ||
        (canRead(chunk_id) && (created.has(scope_id) || access.canAddInstances(scope_id)));
  for (const placement of itemsOf(difference.placements)) {
    // A link placement is derived from text that its author may write anyway, and it grants no rights.
    if (!isTextLink(transition, placement) && !allows(placement)) {
      throw outsideBoundary(`The placement of ${label(placement.chunk_id)} on ${label(placement.scope_id)}`);
    }
  }
  for (const placement of difference.placements.removed) {
    const { chunk_id, scope_id } = placement;
    // A read-only note's link may gain a target, or lose a deleted one. Redirecting it would change what the note says.
    if (isTextLink(transition, placement) && !canWrite(chunk_id) && after.file(scope_id))
      throw outsideBoundary(`Changing what a link in ${label(chunk_id)} means`);
  }
  return canRead;
}

function isTextLink({ before, after }: Transition, { chunk_id, scope_id, kind }: Placement): boolean {
  if (kind !== "link") return false;
  const copies = [before, after].flatMap((field) => field.placedFrom(chunk_id));
  return copies.every(
    ({ placement, written }) =>
      placement.scope_id !== scope_id || placement.kind !== "link" || written.via !== "reference",
  );
}

/** The new chunks that are instances of a writable scope, directly or through other new chunks. */
function createdWithin({ after, difference }: Transition, access: Access): Set<string> {
  const added = new Set(difference.chunks.added.map(({ id }) => id));
  const created = new Set([...added].filter((id) => after.typesOf(id).some((type) => access.canAddInstances(type))));
  if (created.size < added.size) {
    for (const id of created) for (const member of after.instancesOf(id)) if (added.has(member)) created.add(member);
  }
  return created;
}
