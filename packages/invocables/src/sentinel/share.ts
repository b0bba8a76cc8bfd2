import type { Client } from "@fieldwork/client";
import type { Reading } from "../field/reading.ts";
import { anglesIn } from "../layers/angles.ts";
import { knownDimensions } from "../layers/dimensions.ts";
import type { Share } from "../tensions/tensions.ts";

/** The range of ids that falls to one part of a queued run. */
export interface Part {
  from?: string;
  before?: string;
}

/** Undefined when the run is not split. */
export async function partOf(client: Client): Promise<Part | undefined> {
  const part = (await client.scope([client.dispatchId], { limit: 0 })).scope[0]?.body.part;
  if (typeof part !== "object" || part === null) return undefined;
  return {
    from: "from" in part ? String(part.from) : undefined,
    before: "before" in part ? String(part.before) : undefined,
  };
}

/**
 * A pair goes by its later note, wherever the other lies. The first part reads the intersections of layers, which
 * may mark any two notes that lie on a dimension, so those pairs are its too.
 */
export function shareOf({ from, before }: Part, reading: Reading): Share {
  const layered = new Set(anglesIn(reading, knownDimensions(reading)).map(({ note }) => note));
  return (a, b) => {
    if (layered.has(a) && layered.has(b)) return from === undefined;
    const { id } = a.id > b.id ? a : b;
    return (from === undefined || id >= from) && (before === undefined || id < before);
  };
}
