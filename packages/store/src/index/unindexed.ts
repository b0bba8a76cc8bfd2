import { type Entry, memo, type Overlay } from "@fieldwork/core";
import { bm25, Postings } from "@fieldwork/text";
import type { Holding } from "./full-text.ts";
import type { Hit, RecordIndex } from "./record-index.ts";
import { documentTerms } from "./search-terms.ts";

const postingsByOverlay = new WeakMap<Overlay, Postings>();

interface Match {
  entry: Entry;
  length: number;
  counts: number[];
}

/** The current entries of the overlays that hold any of the terms. With no term, that is every entry. */
function matchesIn(overlays: readonly Overlay[], terms: readonly string[]): Match[] {
  const isCurrent = (entry: Entry): boolean =>
    overlays.find(({ changed }) => changed.has(entry.record.path))?.changed.get(entry.record.path) === entry;
  return overlays.flatMap((overlay) => {
    const { arrivals } = overlay;
    const postings = memo(postingsByOverlay, overlay, () => new Postings());
    // The postings catch up only when they are searched, so a write pays nothing.
    for (const entry of arrivals.slice(postings.lengths.length)) postings.add(documentTerms(entry));
    const tallies = terms.map((term) => {
      const { documents, counts } = postings.holdersOf(term);
      return new Map(documents.map((document, at) => [document, counts[at]]));
    });
    const holders = terms.length > 0 ? new Set(tallies.flatMap((tally) => [...tally.keys()])) : arrivals.keys();
    return [...holders].flatMap((at) => {
      const [entry, length = 0, counts] = [
        arrivals[at],
        postings.lengths[at],
        tallies.map((each) => each.get(at) ?? 0),
      ];
      return entry && isCurrent(entry) ? { entry, length, counts } : [];
    });
  });
}

/** What BM25 needs to know of all the documents together. */
export interface TermCounts {
  documents: number;
  averageLength: number;
  /** For each term, how many documents hold it. */
  holders: number[];
}

/** The counts are the index's, and those of the other files only where it has none. */
export function termCounts(
  overlays: readonly Overlay[],
  terms: readonly string[],
  index: RecordIndex | undefined,
): TermCounts {
  const stored = index?.summary?.documents ? index.summary : undefined;
  const all = stored ? [] : matchesIn(overlays, []);
  const documents = stored?.documents ?? all.length;
  return {
    documents,
    averageLength: (stored?.terms ?? all.reduce((sum, { length }) => sum + length, 0)) / documents,
    holders: terms.map((term) => (stored && index?.documentsWith(term)) || matchesIn(overlays, [term]).length),
  };
}

/** Scores the files that the index does not hold with FTS5's own formula, so that the two lists can be merged. */
export function scoreUnindexed(
  overlays: readonly Overlay[],
  terms: readonly string[],
  holding: Holding,
  index: RecordIndex | undefined,
): Hit[] {
  const matches = matchesIn(overlays, terms).filter(({ counts }) => holding === "any" || !counts.includes(0));
  if (matches.length === 0) return [];
  const { documents, averageLength, holders } = termCounts(overlays, terms, index);
  const weights = holders.map((count) =>
    Math.max(Math.log((Math.max(documents - count, 0) + 0.5) / (count + 0.5)), 1e-6),
  );
  return matches.map(({ entry, length, counts }) => [entry.record, bm25(weights, counts, length / averageLength)]);
}
