import type { Body, Chunk, Placement } from "@fieldwork/core/chunk";
import type { Results } from "@fieldwork/core/protocol";

/** A reply's JSON in pieces. Those that hold chunks are bytes. */
export type Json = (string | Buffer)[];

/** From Node 24 on, `readline` takes these for line breaks. JSON allows them unescaped. */
const SEPARATORS = /[\u2028\u2029]/g;

/** What a request came to. `outcome` is an error's code, or a word for a success. */
export interface Reply {
  json: Json;
  outcome: string;
}

export const jsonOf = (value: unknown): string =>
  JSON.stringify(value).replace(SEPARATORS, (found) => `\\u${found.charCodeAt(0).toString(16)}`);

/**
 * Writing out its chunks is most of what a query costs, so their bytes are kept for as long as the store keeps their
 * bodies. A body is one version of one file, so only the placements can have changed since.
 */
const written = new WeakMap<Body, { placements: Placement[]; bytes: Buffer }>();

/** With a comma before it. */
function bytesOf(chunk: Chunk): Buffer {
  const { body, placements } = chunk;
  const known = written.get(body);
  if (known?.placements === placements) return known.bytes;
  const bytes = Buffer.from(`,${jsonOf(chunk)}`);
  written.set(body, { placements, bytes });
  return bytes;
}

/** A longer list is a reading of a whole field, which nobody repeats. It also goes in parts, since a string's length is limited. */
const PART = 250;

function itemsOf(chunks: readonly Chunk[]): Buffer[] {
  if (chunks.length <= PART) return chunks.map((chunk, at) => (at > 0 ? bytesOf(chunk) : bytesOf(chunk).subarray(1)));
  return Array.from({ length: Math.ceil(chunks.length / PART) }, (_, part) =>
    Buffer.from((part > 0 ? "," : "") + jsonOf(chunks.slice(part * PART, (part + 1) * PART)).slice(1, -1)),
  );
}

export const scopeJson = ({ chunks: { items, ...counts }, ...rest }: Results["scope"]): Json => [
  `${jsonOf({ ...rest, chunks: counts }).slice(0, -"}}".length)},"items":[`,
  ...itemsOf(items),
  "]}}",
];

export const chunksJson = (chunks: readonly Chunk[]): Json => ["[", ...itemsOf(chunks), "]"];
