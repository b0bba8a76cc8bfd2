import { type Chunk, placementKey } from "@fieldwork/core/chunk";
import { digest } from "@fieldwork/core/fingerprint";
import { memo } from "@fieldwork/core/memo";
import type { Difference } from "@fieldwork/core/transition";

/** One thing that a write says. `print` leaves out what it is called, and `id` tells one copy from another. */
interface Statement {
  print: string;
  id: string;
}

function statementOf({ id, name, spec, body, placements }: Chunk): Statement {
  const places = placements.map((placement) => placementKey({ ...placement, chunk_id: "" })).sort();
  // A name is all that an empty note says.
  const print = digest([Object.values(body).some(Boolean) ? body : name, spec, places], 16);
  // In an ordered scope, such as a log, the same words at a later position say something else.
  return { print, id: placements.some(({ seq }) => seq !== undefined) ? "" : id };
}

function statementsIn({ chunks, placements }: Difference): Statement[] {
  const born = new Set(chunks.added.map(({ id }) => id));
  const placed = [...placements.added, ...placements.changed.map(({ after }) => after)];
  return [
    ...[...chunks.added, ...chunks.changed.map(({ after }) => after)].map(statementOf),
    ...placed.filter(({ chunk_id }) => !born.has(chunk_id)).map((each) => ({ print: digest(each, 16), id: "" })),
  ];
}

/**
 * Counts how often the dispatches of a run write the same thing. A copy under another id always counts. Writing it
 * again in place counts only until anybody writes something new, since a flag may go up and down while work grows.
 */
export class Copies {
  /** By dispatch and print. */
  readonly #ids = new Map<string, Set<string>>();
  readonly #rewrites = new Map<string, number>();

  /** Returns how often the dispatch has now written what it repeats most in this write. */
  add(dispatch: string, difference: Difference): number {
    // One write is one commit, however many equal notes it holds.
    const statements = new Map(statementsIn(difference).map(({ print, id }) => [`${dispatch} ${print}`, id]));
    if ([...statements.keys()].some((key) => !this.#ids.has(key))) this.#rewrites.clear();
    let most = 0;
    for (const [key, id] of statements) {
      const times = (this.#rewrites.get(key) ?? 0) + 1;
      this.#rewrites.set(key, times);
      most = Math.max(most, times, memo(this.#ids, key, () => new Set<string>()).add(id).size);
    }
    return most;
  }
}
