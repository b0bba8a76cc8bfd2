import { type Chunk, type Difference, digest, memo, placementKey } from "@fieldwork/core";

/** A chunk or placement in a write. `fingerprint` covers its content but not its name, and `id` tells copies apart. */
interface WrittenItem {
  fingerprint: string;
  id: string;
}

function itemOf({ id, name, spec, body, placements }: Chunk): WrittenItem {
  const places = placements.map((placement) => placementKey({ ...placement, chunk_id: "" })).sort();
  // An empty note has no content but its name.
  const fingerprint = digest([Object.values(body).some(Boolean) ? body : name, spec, places], 16);
  // In an ordered scope, such as a log, the same words at a later position say something else.
  return { fingerprint, id: placements.some(({ seq }) => seq !== undefined) ? "" : id };
}

function itemsIn({ chunks, placements }: Difference): WrittenItem[] {
  const born = new Set(chunks.added.map(({ id }) => id));
  const placed = [...placements.added, ...placements.changed.map(({ after }) => after)];
  return [
    ...[...chunks.added, ...chunks.changed.map(({ after }) => after)].map(itemOf),
    ...placed.filter(({ chunk_id }) => !born.has(chunk_id)).map((each) => ({ fingerprint: digest(each, 16), id: "" })),
  ];
}

/**
 * Counts how often the dispatches of a run write the same thing. A copy under another id always counts. Writing it
 * again in place counts only until anybody writes something new, since a flag may go up and down while work grows.
 */
export class RepeatedWrites {
  /** By dispatch and fingerprint. */
  readonly #ids = new Map<string, Set<string>>();
  readonly #rewrites = new Map<string, number>();

  /** Returns how often the dispatch has now written what it repeats most in this write. */
  add(dispatch: string, difference: Difference): number {
    // One write is one commit, however many equal notes it holds.
    const items = new Map(itemsIn(difference).map(({ fingerprint, id }) => [`${dispatch} ${fingerprint}`, id]));
    if ([...items.keys()].some((key) => !this.#ids.has(key))) this.#rewrites.clear();
    let most = 0;
    for (const [key, id] of items) {
      const times = (this.#rewrites.get(key) ?? 0) + 1;
      this.#rewrites.set(key, times);
      most = Math.max(most, times, memo(this.#ids, key, () => new Set<string>()).add(id).size);
    }
    return most;
  }
}
