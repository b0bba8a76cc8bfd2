import { LRUCache } from "lru-cache";
import { type Chunk, type ConnectedScope, compareText, type Placement, type ScopeResult } from "./chunk.ts";
import { sequenceOf, withSequence } from "./contract.ts";
import { type Field, ontoKeys, subjectsIn } from "./field.ts";
import { memo } from "./memo.ts";
import { KEY, tailsOf } from "./record.ts";
import { type ChunkFile, holdsChunk } from "./resolve.ts";

/** What one reader may see of a field. */
export interface View {
  field: Field;
  head: string;
  readable(id: string): boolean;
  /** The number of readable chunks. */
  total(): number;
}

export function fullView(field: Field, head: string): View {
  return { field, head, readable: () => true, total: () => field.records.size };
}

export interface ScopeQuery {
  scopes: string[];
  not?: string[];
  deep?: boolean;
  limit?: number;
  offset?: number;
}

/** Chunks as a reader gets them: with derived positions, and with no placement on anything unreadable. */
export function present({ field, readable }: View, ids: readonly string[]): Chunk[] {
  field.prefetch(ids, "around");
  const paths = ids.map((id) => field.file(id)?.path ?? "");
  field.records.prefetch([], paths);
  const chunks = ids.flatMap((id) => field.chunk(id) ?? []);
  for (const chunk of chunks)
    chunk.placements = chunk.placements
      .filter(({ scope_id }) => readable(scope_id))
      .map((each) => withSequence(field, each));
  return chunks;
}

/** Every file that holds this id, since a reference to any of them means it. A built-in type has only its record. */
const filesOf = (field: Field, id: string): ChunkFile[] =>
  field.copies(id).length > 0 ? field.copies(id) : [field.file(id)].filter(holdsChunk);

/** Everything that reaches `scope` through `instance` placements. */
export function descendants(field: Field, scope: string): Set<string> {
  const { records } = field;
  // Few chunks have members, so listing the keys in use saves a look-up for all the others.
  const inUse = new Set([KEY.inside(""), KEY.into("")].flatMap((prefix) => records.keys(prefix)));
  const memberKeys = (id: string): string[] =>
    filesOf(field, id)
      .flatMap((file) => [KEY.inside(file.chunk.location), ...tailsOf(file).map(KEY.into)])
      .filter((key) => inUse.has(key));
  const found = new Set<string>();
  const isMember = (id: string): boolean => field.typesOf(id).some((type) => type === scope || found.has(type));
  for (let level = [scope]; level.length > 0; ) {
    const candidates = subjectsIn(field, records.select([[...new Set(level.flatMap(memberKeys))]]));
    field.prefetch(candidates, "of");
    level = candidates.filter((id) => id !== scope && !found.has(id) && isMember(id)).sort();
    for (const id of level) found.add(id);
  }
  return found;
}

/**
 * A superset of the chunks placed on all of these scopes. Those whose own file names every scope are found from index
 * keys alone, so the cost depends on the size of the answer, not of the scopes.
 */
function candidatesOn(field: Field, scopes: readonly string[]): string[] {
  const { records } = field;
  const countOf = (keys: readonly string[]): number => keys.reduce((sum, key) => sum + records.count(key), 0);
  const sides = scopes.map((id) => {
    const files = filesOf(field, id);
    const [all, apart] = [files.flatMap(ontoKeys), files.flatMap(tailsOf).map(KEY.apart)];
    return { all: [...new Set(all)], apart: [...new Set(apart)] };
  });
  const fewest = Math.min(...sides.map(({ all }) => countOf(all)));
  // Placements outside their chunk's file must all be loaded, so a scope with too many of them is no use as a filter.
  const narrowing = sides.filter(({ apart }) => countOf(apart) <= fewest);
  return subjectsIn(field, [
    ...records.select(narrowing.map(({ all }) => all)),
    ...records.select([narrowing.flatMap(({ apart }) => apart)]),
  ]);
}

/** The chunks placed on every scope and on none of `not`. With no scope, that is every chunk. */
export function placedOnAll({ field, readable }: View, { scopes, not = [], deep = false }: ScopeQuery): string[] {
  // Only the narrowest scope is walked down. Whether a chunk lies under the others is found by walking up from it.
  const widthOf = (scope: string): number =>
    [field.file(scope)]
      .filter(holdsChunk)
      .flatMap(ontoKeys)
      .reduce((sum, key) => sum + field.records.count(key), 0);
  const [first] = deep ? scopes.toSorted((a, b) => widthOf(a) - widthOf(b)) : scopes;
  const below = deep && first !== undefined ? descendants(field, first) : undefined;
  const isBelow = (id: string, scope: string): boolean =>
    scope === first ? below?.has(id) === true : id !== scope && field.lineage(id).has(scope);
  const isOn = (id: string, scope: string): boolean =>
    (deep && isBelow(id, scope)) || field.placementsOf(id).some(({ scope_id }) => scope_id === scope);
  const pool =
    first === undefined
      ? subjectsIn(field, field.records.all())
      : below
        ? [...new Set([...candidatesOn(field, [first]), ...below])]
        : candidatesOn(field, scopes);
  field.prefetch(pool, "around");
  const matches = (id: string): boolean =>
    scopes.every((scope) => isOn(id, scope)) && !not.some((scope) => isOn(id, scope));
  return inOrder(
    field,
    pool.filter((id) => matches(id) && field.isWhole(id) && readable(id)),
    scopes,
  );
}

interface Listing {
  ids: string[];
  counts: { instance: number; relates: number };
  connected: ConnectedScope[];
}

/** Caches each view's latest listings, so that a further page costs only its own chunks. */
const listings = new WeakMap<View, LRUCache<string, Listing>>();
const LISTING_CACHE = {
  maxSize: 500_000,
  sizeCalculation: ({ ids, connected }: Listing) => ids.length + 5 * connected.length + 10,
};

/** One page of a query's chunks, with the counts and the connected scopes of the whole result. */
export function intersect(view: View, query: ScopeQuery): ScopeResult {
  const { scopes, not, deep, offset = 0, limit = Number.POSITIVE_INFINITY } = query;
  const recent = memo(listings, view, () => new LRUCache<string, Listing>(LISTING_CACHE));
  const key = JSON.stringify([scopes, not, deep]);
  const { ids, counts, connected } = memo<string, Listing>(recent, key, () => listingOf(view, query));
  return {
    scope: present(view, scopes),
    head: view.head,
    chunks: {
      total: view.total(),
      in_scope: ids.length,
      ...counts,
      items: present(view, ids.slice(offset, offset + limit)),
    },
    connected,
  };
}

/** A query's whole result as ids, without loading any body. */
export function listingOf(view: View, query: ScopeQuery): Listing {
  const { field, readable } = view;
  const { scopes } = query;
  const ids = placedOnAll(view, query);
  const counts = { instance: 0, relates: 0 };
  const connected = new Map<string, ConnectedScope>();
  for (const id of ids) {
    const own = { instance: false, relates: false };
    let previous: Placement | undefined;
    // Placements come sorted by scope and then by type, so repeats are neighbours.
    for (const placement of field.placementsOf(id)) {
      const { scope_id, type } = placement;
      if (scopes.includes(scope_id)) own[type] = true;
      else if (readable(scope_id)) {
        const blank = (): ConnectedScope => ({
          id: scope_id,
          name: field.file(scope_id)?.chunk.name,
          shared: 0,
          instance: 0,
          relates: 0,
        });
        const scope = memo(connected, scope_id, blank);
        if (previous?.scope_id !== scope_id) scope.shared++;
        if (previous?.scope_id !== scope_id || previous.type !== type) scope[type]++;
      }
      previous = placement;
    }
    if (own.instance || (!own.relates && scopes.length > 0)) counts.instance++;
    if (own.relates) counts.relates++;
  }
  const mostShared = [...connected.values()].sort((a, b) => b.shared - a.shared || compareText(a.id, b.id));
  return { ids, counts, connected: mostShared };
}

/** By position in the first scope that gives positions, then by id. */
function inOrder(field: Field, ids: string[], scopes: string[]): string[] {
  const hasPosition = (scope: string): boolean =>
    ids.some((id) =>
      field.placementsOf(id).some((p) => p.scope_id === scope && withSequence(field, p).seq !== undefined),
    );
  const ordering = scopes.find(hasPosition);
  if (ordering === undefined) return ids.sort();
  const sequence = sequenceOf(field, ordering);
  const position = (id: string): number => sequence.get(id) ?? Number.MAX_SAFE_INTEGER;
  return ids.sort((a, b) => position(a) - position(b) || compareText(a, b));
}
