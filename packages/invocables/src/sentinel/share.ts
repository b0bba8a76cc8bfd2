import type { Client } from "@fieldwork/client";
import type { Reading } from "../field/reading.ts";
import { layeredClaimsIn } from "../layers/claim-pairs.ts";
import { knownDimensions } from "../layers/dimensions.ts";
import type { PairFilter } from "../tensions/tensions.ts";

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
 * A pair belongs to the part that has its later note. Pairs of notes on a dimension belong to the first part, which
 * checks the intersections.
 */
export function shareOf({ from, before }: Part, reading: Reading): PairFilter {
  const layered = new Set(layeredClaimsIn(reading, knownDimensions(reading)).map(({ note }) => note));
  return (a, b) => {
    if (layered.has(a) && layered.has(b)) return from === undefined;
    const { id } = a.id > b.id ? a : b;
    return (from === undefined || id >= from) && (before === undefined || id < before);
  };
}
