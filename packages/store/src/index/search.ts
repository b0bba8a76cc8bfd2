import { compareText } from "@fieldwork/core/chunk";
import { FieldworkError } from "@fieldwork/core/errors";
import { LIMITS } from "@fieldwork/core/limits";
import { Overlay } from "@fieldwork/core/overlay";
import type { Entry, FileRecord, Records } from "@fieldwork/core/record";
import type { View } from "@fieldwork/core/scope";
import { Index } from "./index.ts";
import { documentTerms, queryTerms } from "./terms.ts";

type Hit = [FileRecord, number];

/** The ids of the readable chunks that hold every word of the query, the best first. */
export function search({ field, readable }: View, query: string, limit: number): string[] {
  const terms = queryTerms(query);
  if (terms.length > LIMITS.searchTerms) {
    throw new FieldworkError("INVALID_REQUEST", `A search takes at most ${LIMITS.searchTerms} different words.`);
  }
  if (terms.length === 0) return [];
  const { index, changed } = layersOf(field.records);
  const unindexed = scoreChanged(changed, terms, index);
  // Hits that are replaced or unreadable drop out, so ask for more until enough are left or there are no more.
  for (let asked = limit + 1; ; asked *= 8) {
    const indexed = index?.search(terms, asked) ?? [];
    const floor = indexed.length === asked ? (indexed.at(-1)?.[1] ?? 0) : -Infinity;
    const hits = [
      ...indexed.filter(([{ path }]) => !changed.has(path)),
      ...unindexed.filter(([, score]) => score >= floor),
    ];
    hits.sort(([a, first], [b, second]) => second - first || compareText(a.path, b.path));
    const ids = [...new Set(hits.flatMap(([{ chunk }]) => chunk?.id ?? []))];
    field.prefetch(ids, "of");
    const visible = ids.filter((id) => readable(id));
    if (visible.length >= limit || indexed.length < asked) return visible.slice(0, limit);
  }
}

function layersOf(records: Records): { index?: Index; changed: ReadonlyMap<string, Entry | null> } {
  if (!(records instanceof Overlay))
    return { index: records instanceof Index ? records : undefined, changed: new Map() };
  const { index, changed } = layersOf(records.base);
  if (changed.size === 0 || records.changed.size === 0)
    return { index, changed: changed.size === 0 ? records.changed : changed };
  return { index, changed: new Map([...changed, ...records.changed]) };
}

const counted = new WeakMap<Entry, { counts: Map<string, number>; length: number }>();

function countTerms(entry: Entry): { counts: Map<string, number>; length: number } {
  const known = counted.get(entry);
  if (known) return known;
  const terms = documentTerms(entry);
  const document = { counts: new Map<string, number>(), length: terms.length };
  for (const term of terms) document.counts.set(term, (document.counts.get(term) ?? 0) + 1);
  counted.set(entry, document);
  return document;
}

/** Scores the files that the index does not hold with FTS5's own formula, so that the two lists can be merged. */
function scoreChanged(changed: ReadonlyMap<string, Entry | null>, terms: string[], index: Index | undefined): Hit[] {
  const [k1, b] = [1.2, 0.75];
  const entries = [...changed.values()].filter((entry) => entry !== null);
  const matches = entries.filter((entry) => terms.every((term) => countTerms(entry).counts.has(term)));
  if (matches.length === 0) return [];
  const stored = index?.summary?.documents ? index.summary : undefined;
  const documents = stored?.documents ?? entries.length;
  const averageLength =
    (stored?.terms ?? entries.reduce((sum, entry) => sum + countTerms(entry).length, 0)) / documents;
  const weights = terms.map((term) => {
    const holders = (stored && index?.documentsWith(term)) || matches.length;
    return Math.max(Math.log((Math.max(documents - holders, 0) + 0.5) / (holders + 0.5)), 1e-6);
  });
  return matches.map((entry) => {
    const { counts, length } = countTerms(entry);
    const saturated = (count: number): number =>
      (count * (k1 + 1)) / (count + k1 * (1 - b + (b * length) / averageLength));
    return [
      entry.record,
      terms.reduce((sum, term, at) => sum + (weights[at] ?? 0) * saturated(counts.get(term) ?? 0), 0),
    ];
  });
}
