import { type Field, subjectsIn } from "./field.ts";
import { KEY, tailOf, tailsOf } from "./record.ts";
import { holdsChunk } from "./resolve.ts";

/**
 * Counts the chunks that are among `roots` or reach one through `instance` placements, and pass `counts`. If `opensAll`
 * says that every instance of a scope passes, the files in its folder are counted without being loaded.
 */
export function countWithin(
  field: Field,
  roots: ReadonlySet<string>,
  counts: (id: string) => boolean,
  opensAll: (scope: string) => boolean,
): number {
  const { records } = field;
  const isWithin = (id: string): boolean => [...field.lineage(id)].some((scope) => roots.has(scope));
  const after = (prefix: string): string[] => records.keys(prefix).map((key) => key.slice(prefix.length));
  const [locations, tails] = [after(KEY.inside("")), after(KEY.into(""))];
  records.prefetch([...locations.map(tailOf), ...tails].map(KEY.named));

  const folders = locations.flatMap((location) => field.resolve(location, "folder").map((id) => ({ id, location })));
  const types = subjectsIn(
    field,
    tails.flatMap((tail) => records.find(KEY.named(tail))),
  );
  field.prefetch([...folders.map(({ id }) => id), ...types], "of");
  const within = folders.filter(({ id }) => isWithin(id));
  const open = new Set(within.flatMap(({ id, location }) => (opensAll(id) ? KEY.inside(location) : [])));
  const typeFiles = [...roots, ...types.filter(isWithin)].flatMap((id) => [field.file(id), ...field.copies(id)]);
  const memberKeys = [
    ...within.map(({ location }) => KEY.inside(location)).filter((key) => !open.has(key)),
    ...new Set(typeFiles.filter(holdsChunk).flatMap(tailsOf).map(KEY.into)),
  ];
  // A folder's count cannot vouch for these chunks, so each is checked individually.
  const singly = new Set([
    ...roots,
    ...subjectsIn(field, records.select([memberKeys], [...open])),
    ...subjectsIn(field, records.select([[KEY.irregular, KEY.broken], [...open]])),
  ]);
  field.prefetch([...singly], "of");
  let total = [...open].reduce((sum, key) => sum + records.count(key), 0);
  for (const id of singly) {
    total -= field.copies(id).filter(({ chunk: { parent } }) => parent && open.has(KEY.inside(parent))).length;
    if (!field.isBuiltin(id) && field.isWhole(id) && isWithin(id) && counts(id)) total++;
  }
  return total;
}
