import { findQuote } from "@fieldwork/core";
import type { FoundConflict } from "@fieldwork/drift/detectors/conflicts";
import type { Tree } from "@fieldwork/drift/tree/tree";
import { DiskCache, type Repository } from "@fieldwork/git";
import * as z from "zod/mini";
import type { MeaningReader } from "./meaning.ts";

const schema = z.custom<FoundConflict[]>(Array.isArray);

const cacheOf = (repository: Repository): DiskCache<FoundConflict[]> =>
  new DiskCache(repository.within(""), "conflicts", schema);

/** Those whose passages are all still there, each with the lines that it has now. */
function standing(conflicts: readonly FoundConflict[], { texts }: Tree): FoundConflict[] {
  return conflicts.flatMap(({ why, sides }) => {
    const placed = sides.flatMap((each) => {
      const place = findQuote(texts.get(each.file) ?? "", each.quote, each.line);
      return place ? { ...each, line: place.line, quote: place.quote } : [];
    });
    return placed.length === sides.length ? { why, sides: placed } : [];
  });
}

/** Adds to the conflicts that this clone knows. A model was asked for them, so they are kept until a passage changes. */
export function keepConflicts(repository: Repository, found: readonly FoundConflict[], tree: Tree): void {
  const cache = cacheOf(repository);
  const nameOf = ({ sides }: FoundConflict): string =>
    sides
      .map(({ file, quote }) => `${file}\0${quote}`)
      .sort()
      .join();
  const all = standing([...(cache.read() ?? []), ...found], tree);
  cache.write([...new Map(all.map((each) => [nameOf(each), each])).values()]);
}

/** Gives `drift` the kept conflicts, with no model. Undefined if there are none. */
export function keptConflicts(repository: Repository): MeaningReader | undefined {
  const kept = cacheOf(repository).read() ?? [];
  if (kept.length === 0) return undefined;
  return async ({ tree, passedOver }) => ({ conflicts: standing(kept, tree), unanswered: 0, passedOver });
}

/** Changes whenever the kept conflicts do. */
export const conflictsKeptAt = (repository: Repository): number | undefined => cacheOf(repository).writtenAt();
