import { compareText, type Placement } from "./chunk.ts";
import type { Field } from "./field.ts";
import { memo } from "./memo.ts";

/** What a scope requires of its instances: its own spec, merged with the specs that its types propagate. */
export interface Contract {
  ordered: boolean;
  /** The accepted types' ids. Undefined when any type will do. */
  accepts?: string[];
  required: string[];
  unique: string[];
}

const contracts = new WeakMap<Field, Map<string, Contract | undefined>>();
const sequences = new WeakMap<Field, Map<string, Map<string, number>>>();

function cacheFor<V>(caches: WeakMap<Field, Map<string, V>>, field: Field): Map<string, V> {
  const cache = caches.get(field) ?? new Map<string, V>();
  caches.set(field, cache);
  return cache;
}

export function contractOf(field: Field, scope: string): Contract | undefined {
  return memo(cacheFor(contracts, field), scope, () => {
    let contract: Contract | undefined;
    for (const owner of [scope, ...field.typesOf(scope)]) {
      const spec = field.file(owner)?.chunk.spec;
      if (!spec || (owner === scope) === (spec.propagate === true)) continue;
      if (owner !== scope && isSubfolder(field, scope, owner)) continue;
      contract ??= { ordered: false, required: [], unique: [] };
      contract.ordered ||= spec.ordered === true;
      contract.required.push(...(spec.required ?? []));
      contract.unique.push(...(spec.unique ?? []));
      if (spec.accepts) {
        const types = spec.accepts.flatMap((name) => acceptedTypes(field, owner, name));
        contract.accepts = [...new Set([...(contract.accepts ?? []), ...types])];
      }
    }
    return contract;
  });
}

/** The types that a name in `accepts` could mean: those placed on the spec's owner, or else a built-in one. */
export function acceptedTypes(field: Field, owner: string, name: string): string[] {
  const placed = field.named(name).filter((id) => field.placementsOf(id).some(({ scope_id }) => scope_id === owner));
  return placed.length > 0 ? placed : [name].filter((id) => field.isBuiltin(id));
}

/** Whether `id` is a direct subfolder of `scope`. A folder's spec does not bind its subfolders. */
export function isSubfolder(field: Field, id: string, scope: string): boolean {
  const parent = field.file(id)?.chunk.parent;
  return parent !== undefined && parent === field.file(scope)?.chunk.location && field.isFolder(id);
}

/**
 * The position of each instance of an ordered scope. Instances with no `seq` take the lowest free numbers in the order
 * of their ids, so that appending never moves them.
 */
export function sequenceOf(field: Field, scope: string): Map<string, number> {
  return memo(cacheFor(sequences, field), scope, () => {
    const instances = field.placementsOn(scope).filter(({ type }) => type === "instance");
    const sequence = new Map(instances.flatMap(({ chunk_id, seq }) => (seq === undefined ? [] : [[chunk_id, seq]])));
    const taken = new Set(sequence.values());
    let free = 1;
    for (const { chunk_id } of instances.toSorted((a, b) => compareText(a.chunk_id, b.chunk_id))) {
      if (sequence.has(chunk_id) || isSubfolder(field, chunk_id, scope)) continue;
      while (taken.has(free)) free++;
      sequence.set(chunk_id, free++);
    }
    return sequence;
  });
}

/** Whether `sequenceOf` lists this chunk, found without visiting the others. */
export function hasPosition(field: Field, id: string, scope: string): boolean {
  return field
    .placementsOf(id)
    .some(
      ({ scope_id, type, seq }) =>
        scope_id === scope && type === "instance" && (seq !== undefined || !isSubfolder(field, id, scope)),
    );
}

export function withSequence(field: Field, placement: Placement): Placement {
  const { type, seq, chunk_id, scope_id } = placement;
  if (type !== "instance" || seq !== undefined || !contractOf(field, scope_id)?.ordered) return placement;
  return { ...placement, seq: sequenceOf(field, scope_id).get(chunk_id) };
}
