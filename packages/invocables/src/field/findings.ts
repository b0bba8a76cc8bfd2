import type { DeclaredChunk } from "@fieldwork/client";
import type { Note } from "../notes/note.ts";

/** A binding or a tension between two notes. */
export interface PairFinding {
  a: Note;
  b: Note;
  why: string;
  /** The passage in `a`, then the passage in `b`. */
  quotes: [string, string];
  score: number;
}

/** The least score of each kind of finding, until verdicts or trips raise it. */
export const LEAST_SCORES = { tension: 0.5, question: 0.5, binding: 0.35 };

/** Caps grow with the square root of the field, since a reviewer's time does not grow with it. */
export function capFor(notes: number, factor: number): number {
  return Math.ceil(factor * Math.sqrt(notes));
}

export function rounded(score: number): number {
  return Math.round(Math.min(1, score) * 100) / 100;
}

/**
 * The best `total` items, with at most `each` for any one of their `owners`. Existing and rejected findings still
 * count, so that a second run does not propose the runners-up.
 */
export function strongest<Item extends { score: number }>(
  items: Item[],
  caps: { total: number; each: number },
  owners: (item: Item) => unknown[],
): Item[] {
  const counts = new Map<unknown, number>();
  const kept: Item[] = [];
  for (const item of items.toSorted((a, b) => b.score - a.score)) {
    if (kept.length >= caps.total) break;
    if (owners(item).some((owner) => (counts.get(owner) ?? 0) >= caps.each)) continue;
    for (const owner of owners(item)) counts.set(owner, (counts.get(owner) ?? 0) + 1);
    kept.push(item);
  }
  return kept;
}

export function pairPlacement(kind: "binding" | "tension", { a, b, why, quotes, score }: PairFinding): DeclaredChunk {
  return { id: a.id, placements: [{ scope_id: b.id, type: "relates", kind, why, quotes, score: rounded(score) }] };
}
