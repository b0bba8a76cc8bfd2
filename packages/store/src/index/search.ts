import { compareText, FieldworkError, LIMITS, Overlay, type Records, type View } from "@fieldwork/core";
import type { Holding } from "./full-text.ts";
import { type Hit, RecordIndex } from "./record-index.ts";
import { queryTerms } from "./search-terms.ts";
import { scoreUnindexed, type TermCounts, termCounts } from "./unindexed.ts";

/** The ids of the readable chunks that hold every word of the query, the best first. */
export const search = (view: View, query: string, limit: number): string[] =>
  holdersOf(view, queryTerms(query), limit, "all");

/** The ids of the readable chunks that hold these terms, the best first. */
export function holdersOf(
  { field, readable }: View,
  terms: readonly string[],
  limit: number,
  holding: Holding,
): string[] {
  if (terms.length > LIMITS.searchTerms) {
    throw new FieldworkError("INVALID_REQUEST", `A search takes at most ${LIMITS.searchTerms} different words.`);
  }
  if (terms.length === 0) return [];
  const { index, overlays } = layersOf(field.records);
  const unindexed = scoreUnindexed(overlays, terms, holding, index);
  const isCurrent = ([{ path }]: Hit): boolean => !overlays.some(({ changed }) => changed.has(path));
  // Hits that are replaced or unreadable drop out, so ask for more until enough are left or there are no more.
  for (let asked = limit + 1; ; asked *= 8) {
    const indexed = index?.search(terms, asked, holding) ?? [];
    const floor = indexed.length === asked ? (indexed.at(-1)?.[1] ?? 0) : -Infinity;
    const hits = [...indexed.filter(isCurrent), ...unindexed.filter(([, score]) => score >= floor)];
    hits.sort(([a, first], [b, second]) => second - first || compareText(a.path, b.path));
    const ids = [...new Set(hits.map(([{ chunk }]) => chunk?.id ?? ""))];
    field.prefetch(ids, "around");
    const visible = ids.filter((id) => readable(id));
    if (visible.length >= limit || indexed.length < asked) return visible.slice(0, limit);
  }
}

export function countsIn(records: Records, terms: readonly string[]): TermCounts {
  const { index, overlays } = layersOf(records);
  return termCounts(overlays, terms, index);
}

/** The overlays come topmost first. */
function layersOf(records: Records): { index?: RecordIndex; overlays: Overlay[] } {
  if (!(records instanceof Overlay))
    return { index: records instanceof RecordIndex ? records : undefined, overlays: [] };
  const { index, overlays } = layersOf(records.base);
  return { index, overlays: records.changed.size > 0 ? [records, ...overlays] : overlays };
}
