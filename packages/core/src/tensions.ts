import type { Placement } from "./chunk.ts";
import { endsOf } from "./excerpts.ts";
import { distinct, type Field, type Placed } from "./field.ts";
import { DRIFT, isMarkerOpen } from "./markers.ts";
import { KEY } from "./record.ts";

/** Rewrapping a paragraph is no edit of what it says. */
export const squeeze = (text: string): string => text.replace(/\s+/g, "").normalize();

/** Whether a placement's two quotes stand in its two chunks. */
export function quotesStand(quotes: readonly string[] | undefined, texts: readonly (string | undefined)[]): boolean {
  return quotes?.length === 2 && quotes.every((quote, end) => squeeze(texts[end] ?? "").includes(squeeze(quote)));
}

/** The third passage of a tension that takes three to see. It is placed on the tension's chunk, and quotes its quote. */
export function anglesOf(field: Field, { chunk_id, quotes }: Placement): Placement[] {
  if (field.records.count(KEY.kind("angle")) === 0) return [];
  return field.placementsOn(chunk_id).filter((angle) => angle.kind === "angle" && angle.quotes?.[1] === quotes?.[0]);
}

/** A tension closes when a passage that it quoted is edited away. */
export function isOpen(field: Field, { placement, written }: Placed): boolean {
  if (placement.kind === DRIFT) return isMarkerOpen(field, placement);
  const texts = endsOf(field, placement).map((id) => field.body(id).text);
  if (placement.kind !== "tension" || !written.verbatim) return placement.kind === "tension";
  const stands = ({ chunk_id, quotes }: Placement): boolean =>
    quotesStand(quotes, [field.body(chunk_id).text, texts[0]]);
  const angles = anglesOf(field, placement);
  return quotesStand(placement.quotes, texts) && (angles.length === 0 || angles.some(stands));
}

/** Open tensions and drift markers, the strongest first. */
export function openTensions(field: Field): Placement[] {
  const copies = ["tension", DRIFT]
    .flatMap((kind) => field.records.find(KEY.kind(kind)))
    .flatMap((file) => field.placedBy(file));
  const open = copies.filter((copy) => isOpen(field, copy));
  return distinct(open, "chunk_id").sort((a, b) => (b.score ?? 1) - (a.score ?? 1));
}
