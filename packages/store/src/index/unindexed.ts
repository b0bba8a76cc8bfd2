import { type Entry, memo, type Overlay } from "@fieldwork/core";
import { Postings } from "@fieldwork/text";
import type { Hit, RecordIndex } from "./record-index.ts";
import { documentTerms } from "./search-terms.ts";

const postingsByOverlay = new WeakMap<Overlay, Postings>();

interface Match {
  entry: Entry;
  length: number;
  counts: number[];
}

/** The entries given to an overlay that hold all the terms, replaced ones included. With no term, that is every entry. */
function matchesIn(overlay: Overlay, terms: readonly string[]): Match[] {
  const { arrivals } = overlay;
  const postings = memo(postingsByOverlay, overlay, () => new Postings());
  // The postings catch up only when they are searched, so a write pays nothing.
  for (const entry of arrivals.slice(postings.lengths.length)) postings.add(documentTerms(entry));
  const tallies = terms.map((term) => {
    const { documents, counts } = postings.holdersOf(term);
    return new Map(documents.map((document, at) => [document, counts[at]]));
  });
  return [...(tallies[0] ?? arrivals).keys()].flatMap((at) => {
    const [entry, length = 0, counts] = [arrivals[at], postings.lengths[at], tallies.map((each) => each.get(at) ?? 0)];
    return entry && !counts.includes(0) ? { entry, length, counts } : [];
  });
}

/** Scores the files that the index does not hold with FTS5's own formula, so that the two lists can be merged. */
export function scoreUnindexed(overlays: readonly Overlay[], terms: string[], index: RecordIndex | undefined): Hit[] {
  const [k1, b] = [1.2, 0.75];
  const isCurrent = (entry: Entry): boolean =>
    overlays.find(({ changed }) => changed.has(entry.record.path))?.changed.get(entry.record.path) === entry;
  const holding = (wanted: string[]): Match[] =>
    overlays.flatMap((overlay) => matchesIn(overlay, wanted)).filter(({ entry }) => isCurrent(entry));
  const matches = holding(terms);
  if (matches.length === 0) return [];
  const stored = index?.summary?.documents ? index.summary : undefined;
  const all = stored ? [] : holding([]);
  const documents = stored?.documents ?? all.length;
  const averageLength = (stored?.terms ?? all.reduce((sum, { length }) => sum + length, 0)) / documents;
  const weights = terms.map((term) => {
    const holders = (stored && index?.documentsWith(term)) || matches.length;
    return Math.max(Math.log((Math.max(documents - holders, 0) + 0.5) / (holders + 0.5)), 1e-6);
  });
  return matches.map(({ entry, length, counts }) => {
    const saturated = (count: number): number =>
      (count * (k1 + 1)) / (count + k1 * (1 - b + (b * length) / averageLength));
    return [entry.record, counts.reduce((sum, count, at) => sum + (weights[at] ?? 0) * saturated(count), 0)];
  });
}
