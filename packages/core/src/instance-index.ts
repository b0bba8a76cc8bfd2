import { compareText, type Placement } from "./chunk.ts";
import { sequenceOf } from "./contract.ts";
import type { Field } from "./field.ts";
import { memo } from "./memo.ts";

/** What the indexes read of a `Transition`, whose own module depends on this one. */
interface Step {
  before: Field;
  after: Field;
  paths: readonly string[];
  touched: ReadonlySet<string>;
  difference: { placements: { added: Placement[]; removed: Placement[]; changed: { after: Placement }[] } };
}

/** Ids by the JSON of a value. It may list a chunk that has since left or changed, but it never lacks one. */
type Table = Map<string, Set<string>>;

/** What a write needs to know of all of a scope's instances. It passes from state to state, so no write visits them all. */
interface InstanceIndex {
  /** By body key. */
  tables: Map<string, Table>;
  lastPosition?: number;
}

type InstanceIndexes = Map<string, InstanceIndex>;

const indexes = new WeakMap<Field, InstanceIndexes>();
/** For a trial state, the state that it came from, and by scope the only instances that it has to look at itself. */
const borrowed = new WeakMap<Field, { lender: Field; arrivals(): Map<string, string[]> }>();

function indexOf(field: Field, scope: string): InstanceIndex {
  const known = memo(indexes, field, (): InstanceIndexes => new Map());
  return memo(known, scope, () => ({ tables: new Map() }));
}

const valueIn = (field: Field, id: string, key: string): string => JSON.stringify(field.body(id)[key]);

function enter(table: Table, field: Field, ids: readonly string[], key: string): Table {
  for (const id of ids) memo(table, valueIn(field, id, key), () => new Set()).add(id);
  return table;
}

/** By scope, the instances that a transition adds or rewrites. */
function arrivalsOf({ before, after, paths, difference }: Step): Map<string, string[]> {
  const ids = new Set([
    ...[before, after].flatMap(({ records }) => paths.flatMap((path) => records.get(path)?.chunk?.id ?? [])),
    ...difference.placements.added.map(({ chunk_id }) => chunk_id),
  ]);
  const arrivals = new Map<string, string[]>();
  for (const id of ids) for (const scope of after.typesOf(id)) memo(arrivals, scope, () => []).push(id);
  return arrivals;
}

function candidates(field: Field, scope: string, key: string, value: string): string[] {
  const loan = borrowed.get(field);
  const table = memo(indexOf(field, scope).tables, key, () =>
    enter(new Map(), field, loan ? (loan.arrivals().get(scope) ?? []) : field.instancesOf(scope), key),
  );
  return [...(table.get(value) ?? []), ...(loan ? candidates(loan.lender, scope, key, value) : [])];
}

/** The instances of a scope whose body has this value, given as JSON, in the order of their ids. */
export function holdersOf(field: Field, scope: string, key: string, value: string): string[] {
  return [...new Set(candidates(field, scope, key, value))]
    .filter((id) => valueIn(field, id, key) === value && field.typesOf(id).includes(scope))
    .sort(compareText);
}

/** The highest position in an ordered scope, or 0. */
export function lastPosition(field: Field, scope: string): number {
  const index = indexOf(field, scope);
  index.lastPosition ??= [...sequenceOf(field, scope).values()].reduce((a, b) => Math.max(a, b), 0);
  return index.lastPosition;
}

/** Lets the resulting state answer from the indexes of the first, which stay true of that one. */
export function borrowIndexes(transition: Step): void {
  let known: Map<string, string[]> | undefined;
  const arrivals = (): Map<string, string[]> => {
    known ??= arrivalsOf(transition);
    return known;
  };
  borrowed.set(transition.after, { lender: transition.before, arrivals });
}

/** Brings the first state's indexes up to date, and gives them to the state that `advance` then makes in its place. */
export function passIndexes(transition: Step, advance: () => Field): void {
  const { before, after } = transition;
  const known = indexes.get(before);
  indexes.delete(before);
  if (known) {
    const arrivals = arrivalsOf(transition);
    for (const [scope, index] of known) {
      for (const [key, table] of index.tables) enter(table, after, arrivals.get(scope) ?? [], key);
      index.lastPosition = afterAppending(transition, scope, index.lastPosition);
    }
  }
  const next = advance();
  if (known) indexes.set(next, known);
}

/** The new last position if the transition does no more to the scope than append to it. Otherwise it is unknown. */
function afterAppending(
  { before, after, paths, touched, difference }: Step,
  scope: string,
  last: number | undefined,
): number | undefined {
  if (last === undefined) return undefined;
  // A member that becomes a subfolder gives up its position, though its placement stays.
  const reshapesFolders = paths.some((path) => {
    const [was, is] = [before, after].map(({ records }) => records.get(path)?.chunk);
    return was?.id !== is?.id && (was !== undefined || is?.parent !== undefined);
  });
  // The difference shows only what the first of several files with one id says.
  const involvesTwins = [before, after].some((field) =>
    [...touched]
      .flatMap((path) => field.records.get(path) ?? [])
      .flatMap((file) => [file.chunk?.id ?? "", ...field.placedBy(file).map(({ placement }) => placement.chunk_id)])
      .some((id) => field.copies(id).length > 1),
  );
  const { added, removed, changed } = difference.placements;
  const [joined = [], disturbed = []] = [added, [...removed, ...changed.map((change) => change.after)]].map((list) =>
    list.filter(({ scope_id, type }) => scope_id === scope && type === "instance"),
  );
  const appends = joined.every(({ chunk_id, seq = last }) => seq > last && !before.typesOf(chunk_id).includes(scope));
  const isOnce = new Set(joined.map(({ chunk_id }) => chunk_id)).size === joined.length;
  if (reshapesFolders || involvesTwins || disturbed.length > 0 || !appends || !isOnce) return undefined;
  return joined.reduce((highest, { seq = last }) => Math.max(highest, seq), last);
}
