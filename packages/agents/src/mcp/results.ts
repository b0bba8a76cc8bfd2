import { type Chunk, present } from "@fieldwork/core";
import type { CaveatFinder } from "@fieldwork/search/caveats/caveats";
import { type Hit, placed } from "@fieldwork/search/searcher";
import { excerpt } from "../briefing/readable-field.ts";
import type { Reader } from "./reader.ts";

/** About 9,000 tokens, just under the size at which coding agents warn of a tool's result. */
export const RESULT_CHARS = 32_000;
const TEXT_CHARS = { least: 120, most: 2000 };
/** With less room for each hit, its passage is given only as `text`, and not a second time beside its place. */
const PASSAGE_CHARS = 500;
const DATA_CHARS = 500;
/** After this many hits, the passage must do. */
const BEST_HITS = 3;
const RELATED = 5;

/** A chunk as an agent gets it. Keys with nothing to say are left out. */
export function served(
  reader: Reader,
  caveats: CaveatFinder,
  chunk: Chunk,
  chars: number,
  hit?: Hit,
  isMinor = false,
): object {
  const { id, body, placements } = chunk;
  const { text: whole = "", ...data } = body;
  const text = excerpt(
    whole,
    isMinor && whole.length > PASSAGE_CHARS ? TEXT_CHARS.least : chars,
    hit?.passage()?.start,
  );
  const related = placements
    .filter(({ type, kind }) => type === "relates" && kind !== "tension")
    .map(({ scope_id }) => scope_id);
  const keys = Object.keys(data);
  const fits = keys.length > 0 && JSON.stringify(data).length <= Math.max(DATA_CHARS, chars);
  const place = hit && placed(reader.held.workspace, reader.readable.field, hit);
  const run = reader.runOf(id);
  const cut = [
    text !== whole &&
      `part of the ${whole.length} characters${run || hit ? "" : ` in ${reader.readable.field.file(id)?.path}`}`,
    keys.length > 0 && !fits && "its other keys",
    related.length > RELATED && `${related.length - RELATED} relations`,
  ].filter(Boolean);
  return {
    id,
    ...caveats.of(id),
    passage: chars < PASSAGE_CHARS ? place && { file: place.file, line: place.line } : place,
    text: text || undefined,
    data: fits ? data : undefined,
    relates: related.length > 0 ? related.slice(0, RELATED) : undefined,
    unreviewed: run && true,
    run,
    left_out: cut.length > 0 ? cut.join(", ") : undefined,
  };
}

/** The first of these that fit. Each is served whole with its caveats, or not at all. */
export function within<Item>(items: readonly Item[], show: (item: Item) => object, room = RESULT_CHARS): object[] {
  const taken: object[] = [];
  let left = room;
  for (const item of items) {
    const shown = show(item);
    left -= JSON.stringify(shown).length + 1;
    if (left < 0) break;
    taken.push(shown);
  }
  return taken;
}

export function chunksWithin(
  reader: Reader,
  caveats: CaveatFinder,
  ids: readonly string[],
  hits: readonly Hit[],
  room = RESULT_CHARS,
): object[] {
  const share = hits.length > 0 ? 0.4 : 0.6;
  const chars = Math.min(Math.max(Math.floor((share * room) / ids.length), TEXT_CHARS.least), TEXT_CHARS.most);
  const byId = new Map(hits.map((hit) => [hit.id, hit]));
  return within(
    present(reader.readable.view, ids),
    (chunk) =>
      served(reader, caveats, chunk, chars, byId.get(chunk.id), hits.length > 0 && ids.indexOf(chunk.id) >= BEST_HITS),
    room,
  );
}
