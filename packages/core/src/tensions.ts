import type { Placement } from "./chunk.ts";
import { distinct, type Field, type Placed } from "./field.ts";
import { KEY } from "./record.ts";

/** Rewrapping a paragraph is no edit of what it says. */
const squeeze = (text: string): string => text.replace(/\s+/g, "").normalize();

/** Whether a placement's two quotes stand in its two chunks. */
export function quotesStand(quotes: readonly string[] | undefined, texts: readonly (string | undefined)[]): boolean {
  return quotes?.length === 2 && quotes.every((quote, end) => squeeze(texts[end] ?? "").includes(squeeze(quote)));
}

/** A tension closes when a passage that it quoted is edited away. */
export function isOpen(field: Field, { placement, written }: Placed): boolean {
  const texts = [placement.chunk_id, placement.scope_id].map((id) => field.body(id).text);
  return placement.kind === "tension" && (!written.verbatim || quotesStand(placement.quotes, texts));
}

/** Open tensions, the strongest first. */
export function openTensions(field: Field): Placement[] {
  const copies = field.records.find(KEY.kind("tension")).flatMap((file) => field.placedBy(file));
  const open = copies.filter((copy) => isOpen(field, copy));
  return distinct(open, "chunk_id").sort((a, b) => (b.score ?? 1) - (a.score ?? 1));
}
