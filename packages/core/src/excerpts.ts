import type { Placement } from "./chunk.ts";
import type { Field } from "./field.ts";
import { KEY } from "./record.ts";

/**
 * Two chunks can have only one tension placement between them, and a chunk none with itself. Any further tension is
 * placed from an excerpt: a chunk that holds only the quoted passage, and relates to its note with this kind.
 */
export const EXCERPT = "excerpt";

/** The two chunks that a placement is about. An excerpt at one end of a tension is replaced by its note. */
export function endsOf(field: Field, { chunk_id, scope_id, kind }: Placement): [string, string] {
  const mayStandIn = kind === "tension" && field.records.count(KEY.kind(EXCERPT)) > 0;
  const source = mayStandIn ? field.placementsOf(chunk_id).find((each) => each.kind === EXCERPT) : undefined;
  return [source?.scope_id ?? chunk_id, scope_id];
}

/** If a new chunk is purely an excerpt, the tension that it carries and the note that it quotes. */
export function excerptedIn(
  text: string | undefined,
  placements: readonly Placement[],
): { tension: Placement; note: string } | undefined {
  const [tension, source] = ["tension", EXCERPT].map((kind) => placements.find((each) => each.kind === kind));
  const isAll = placements.filter((each) => each.kind !== "link").length <= 3;
  return tension && source && isAll && tension.quotes?.[0]?.trim() === text?.trim()
    ? { tension, note: source.scope_id }
    : undefined;
}
