import { memo } from "@fieldwork/core/memo";
import type { Overlay } from "@fieldwork/core/overlay";
import type { Entry } from "@fieldwork/core/record";
import type { Hit, Index } from "./index.ts";
import { documentTerms } from "./terms.ts";

/** The terms of everything that an overlay was ever given. It catches up when it is searched, so a write pays nothing. */
class Postings {
  /** By term, the place in `arrivals` of each entry that holds it, once for each time that it does. */
  readonly #holders = new Map<string, number[]>();
  readonly #lengths: number[] = [];
  readonly #overlay: Overlay;

  constructor(overlay: Overlay) {
    this.#overlay = overlay;
  }

  /** The entries that hold all the terms, replaced ones included. With no term, that is every entry. */
  holding(terms: readonly string[]): { entry: Entry; length: number; counts: number[] }[] {
    const { arrivals } = this.#overlay;
    for (const entry of arrivals.slice(this.#lengths.length)) {
      const own = documentTerms(entry);
      for (const term of own) memo(this.#holders, term, () => []).push(this.#lengths.length);
      this.#lengths.push(own.length);
    }
    const tallies = terms.map((term) => {
      const tally = new Map<number, number>();
      for (const at of this.#holders.get(term) ?? []) tally.set(at, (tally.get(at) ?? 0) + 1);
      return tally;
    });
    return [...(tallies[0] ?? arrivals).keys()].flatMap((at) => {
      const [entry, length = 0, counts] = [arrivals[at], this.#lengths[at], tallies.map((each) => each.get(at) ?? 0)];
      return entry && !counts.includes(0) ? { entry, length, counts } : [];
    });
  }
}

const postings = new WeakMap<Overlay, Postings>();

/** Scores the files that the index does not hold with FTS5's own formula, so that the two lists can be merged. */
export function scoreUnindexed(overlays: readonly Overlay[], terms: string[], index: Index | undefined): Hit[] {
  const [k1, b] = [1.2, 0.75];
  const isCurrent = (entry: Entry): boolean =>
    overlays.find(({ changed }) => changed.has(entry.record.path))?.changed.get(entry.record.path) === entry;
  const holding = (wanted: string[]): ReturnType<Postings["holding"]> =>
    overlays
      .flatMap((overlay) => memo(postings, overlay, () => new Postings(overlay)).holding(wanted))
      .filter(({ entry }) => isCurrent(entry));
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
