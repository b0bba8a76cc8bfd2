import type { Body, Placement } from "./chunk.ts";
import type { Field } from "./field.ts";
import type { Difference } from "./transition.ts";

/**
 * A drift marker is a chunk with no text that holds a finding under the key `finding`. It relates to its note with this
 * kind, and quotes the stale line.
 */
export const DRIFT = "drift";

/** Whether a note contains this line. Front matter is held as parsed data, so there only the value is compared. */
export function hasLine({ text = "", ...keys }: Body, line: string): boolean {
  const wanted = line.trim();
  if (text.split("\n").some((each) => each.trim() === wanted)) return true;
  const value = wanted.replace(/^(?:- +)?(?:[\w-]+: +)?/, "");
  const words = (source: string): string => ` ${source.replace(/[\s"'\\,:[\]{}]+/g, " ").trim()} `;
  return words(JSON.stringify(keys)).includes(words(value));
}

/** A drift marker is open until the line that it quotes changes. */
export const isMarkerOpen = (field: Field, { scope_id, quotes: [line] = [] }: Placement): boolean =>
  line !== undefined && field.copies(scope_id).some(({ path }) => hasLine(field.records.body(path), line));

/** The drift marker that a write adds, if it does nothing else. */
export function markerIn({ chunks, placements }: Difference): { placement: Placement; finding: unknown } | undefined {
  const [created] = chunks.added;
  const placement = placements.added.find(({ kind }) => kind === DRIFT);
  const rest = [chunks.changed, chunks.removed, placements.changed, placements.removed].flat();
  const isAll =
    chunks.added.length === 1 &&
    rest.length === 0 &&
    placements.added.length <= 2 &&
    placements.added.every(({ chunk_id }) => chunk_id === created?.id);
  return created && placement && isAll && Object.keys(created.body).join() === "finding"
    ? { placement, finding: created.body.finding }
    : undefined;
}
