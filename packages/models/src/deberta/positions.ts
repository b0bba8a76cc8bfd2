import type { DebertaConfig } from "./config.ts";

type Buckets = Pick<DebertaConfig, "position_buckets" | "max_position_embeddings">;

export interface RelativePositions {
  /** The rows of the position table that a sequence of this length can reach. */
  start: number;
  end: number;
  /** For each query token and each key token, their row, counted from `start`. */
  offsets: Int32Array;
}

/** Near distances have a row each, and far ones share rows on a logarithmic scale. */
function rowOf(distance: number, { position_buckets: buckets, max_position_embeddings: longest }: Buckets): number {
  const exact = buckets / 2;
  const size = Math.abs(distance);
  const bucket =
    size <= exact ? size : exact + Math.ceil((Math.log(size / exact) / Math.log((longest - 1) / exact)) * (exact - 1));
  return Math.min(Math.max(buckets + Math.sign(distance) * bucket, 0), 2 * buckets - 1);
}

export function relativePositions(length: number, config: Buckets): RelativePositions {
  const start = rowOf(1 - length, config);
  // From the farthest key behind to the farthest ahead. Each query's rows are a window on these.
  const rows = new Int32Array(2 * length - 1).map((_, index) => rowOf(length - 1 - index, config) - start);
  const offsets = new Int32Array(length * length);
  for (let query = 0; query < length; query++)
    offsets.set(rows.subarray(length - 1 - query, 2 * length - 1 - query), query * length);
  return { start, end: rowOf(length - 1, config) + 1, offsets };
}
