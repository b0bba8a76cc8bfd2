import type { Placement } from "./chunk.ts";
import { endsOf } from "./excerpts.ts";
import { distinct, type Field, type Placed } from "./field.ts";
import { DRIFT, isMarkerOpen } from "./markers.ts";
import { isGenerated, KEY } from "./record.ts";

/** Removes all white space before texts are compared, so that rewrapping does not count as an edit. */
export const withoutWhitespace = (text: string): string => text.replace(/\s+/g, "").normalize();

/** Whether each of a placement's two quotes is found in its chunk's text. */
export function quotesStand(quotes: readonly string[] | undefined, texts: readonly (string | undefined)[]): boolean {
  return (
    quotes?.length === 2 &&
    quotes.every((quote, end) => withoutWhitespace(texts[end] ?? "").includes(withoutWhitespace(quote)))
  );
}

/** The `angle` placements that add a third passage to a tension. Each is on its chunk, and repeats its quote. */
export function anglesOf(field: Field, { chunk_id, quotes }: Placement): Placement[] {
  if (field.records.count(KEY.kind("angle")) === 0) return [];
  return field.placementsOn(chunk_id).filter((angle) => angle.kind === "angle" && angle.quotes?.[1] === quotes?.[0]);
}

/** How much of a quote's beginning and end a text has, from 0 to 1. An edit leaves those, and a paraphrase seldom has them. */
function shareLeft(quote: string, text: string): number {
  const [words, whole] = [quote.split(/\s+/).filter(Boolean), withoutWhitespace(text)];
  const isThere = (part: string[]): boolean => whole.includes(withoutWhitespace(part.join("")));
  if (isThere(words)) return 1;
  let [head, tail] = [0, 0];
  while (isThere(words.slice(0, head + 1))) head++;
  while (head + tail + 1 < words.length && isThere(words.slice(-tail - 1))) tail++;
  return (head + tail) / words.length;
}

/** Whether a placement is an open tension or drift marker. A tension closes when a quoted passage is edited away. */
export function isOpen(field: Field, { placement, written, file }: Placed): boolean {
  if (placement.kind === DRIFT) return isMarkerOpen(field, placement);
  const texts = endsOf(field, placement).map((id) => field.body(id).text);
  if (placement.kind !== "tension") return false;
  if (!written.verbatim) {
    // Nobody checked the quotes of a file that a person wrote. They were exact if one stands, or if most of each is left.
    const { quotes = [] } = placement;
    const shares = quotes.map((quote, end) => shareLeft(quote, texts[end] ?? ""));
    const wereExact = quotes.length === 2 && (shares.includes(1) || shares.every((share) => share >= 0.5));
    return isGenerated(file.path) || !wereExact || quotesStand(quotes, texts);
  }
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
