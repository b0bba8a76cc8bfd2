import type { Body, Chunk, Placement } from "@fieldwork/core/chunk";
import { type Page, present, type View } from "@fieldwork/core/scope";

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

/** A longer list is a reading of a whole field, which nobody repeats. It is read in parts, so that only its bytes pile up. */
const PART = 250;

/** These chunks as a reader gets them. */
export function chunksJson(view: View, ids: readonly string[]): Json {
  const pieces = ids.length > PART ? [] : present(view, ids).map(bytesOf);
  for (let at = 0; ids.length > PART && at < ids.length; at += PART)
    pieces.push(Buffer.from(`,${jsonOf(present(view, ids.slice(at, at + PART))).slice(1, -1)}`));
  return ["[", ...pieces.map((bytes, at) => (at > 0 ? bytes : bytes.subarray(1))), "]"];
}

/** A `ScopeResult`, whose items are given as JSON. */
export const scopeJson = ({ scope, head, connected, counts }: Page, items: Json): Json => [
  `${jsonOf({ scope, head, connected, chunks: counts }).slice(0, -"}}".length)},"items":`,
  ...items,
  "}}",
];
