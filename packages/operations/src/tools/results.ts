import { excerpt, type ReadableField } from "@fieldwork/agents/briefing/readable-field";
import type { Reader } from "@fieldwork/agents/mcp/reader";
import { type Chunk, memo, present } from "@fieldwork/core";
import { LRUCache } from "lru-cache";

/** About 9,000 tokens, just under the size at which coding agents warn of a tool's result. */
export const RESULT_CHARS = 32_000;
const TEXT_CHARS = { least: 240, most: 2000 };
const DATA_CHARS = 500;
const RELATED = 5;

/** A chunk as an agent gets it. Keys with nothing to say are left out. */
export function served(reader: Reader, chunk: Chunk, chars: number, words: readonly string[] = []): object {
  const { id, body, placements } = chunk;
  const { text: whole = "", ...data } = body;
  const [text, tensions] = [excerpt(chunk, words, chars), reader.readable.disputesOf(id)];
  const related = placements
    .filter(({ type, kind }) => type === "relates" && kind !== "tension")
    .map(({ scope_id }) => scope_id);
  const keys = Object.keys(data);
  const fits = keys.length > 0 && JSON.stringify(data).length <= Math.max(DATA_CHARS, chars);
  const run = reader.runOf(id);
  const cut = [
    text !== whole &&
      `part of the ${whole.length} characters${run ? "" : ` in ${reader.readable.field.file(id)?.path}`}`,
    keys.length > 0 && !fits && "its other keys",
    related.length > RELATED && `${related.length - RELATED} relations`,
  ].filter(Boolean);
  return {
    id,
    text: text || undefined,
    data: fits ? data : undefined,
    relates: related.length > 0 ? related.slice(0, RELATED) : undefined,
    tensions: tensions.length > 0 ? tensions : undefined,
    unreviewed: run && true,
    run,
    left_out: cut.length > 0 ? cut.join(", ") : undefined,
  };
}

const sizes = new WeakMap<object, number>();

/** The first of these that fit. Each is served whole with its tensions, or not at all. */
export function within<Item>(
  items: readonly Item[],
  show: (item: Item) => object | undefined,
  room = RESULT_CHARS,
): object[] {
  const taken: object[] = [];
  let left = room;
  for (const item of items) {
    const shown = show(item);
    if (!shown) continue;
    const size = sizes.get(shown) ?? JSON.stringify(shown).length + 1;
    sizes.set(shown, size);
    left -= size;
    if (left < 0) break;
    taken.push(shown);
  }
  return taken;
}

/** What was served lately, by its length and the words searched for, and then by id. It holds until anything in the field changes. */
const lately = new WeakMap<ReadableField, LRUCache<string, Map<string, object>>>();
const KEPT = { maxSize: 30_000, sizeCalculation: ({ size }: Map<string, object>) => size + 1 };

export function chunksWithin(
  reader: Reader,
  ids: readonly string[],
  words: readonly string[],
  room = RESULT_CHARS,
): object[] {
  const { readable } = reader;
  const chars = Math.min(Math.max(Math.floor((0.6 * room) / ids.length), TEXT_CHARS.least), TEXT_CHARS.most);
  const cache = memo(lately, readable, () => new LRUCache<string, Map<string, object>>(KEPT));
  const key = `${chars} ${words.join(" ")}`;
  const known = cache.get(key) ?? new Map<string, object>();
  const missing = ids.filter((id) => !known.has(id));
  for (const chunk of present(readable.view, missing)) known.set(chunk.id, served(reader, chunk, chars, words));
  // Its weight has changed.
  cache.delete(key);
  cache.set(key, known);
  return within(ids, (id) => known.get(id), room);
}
