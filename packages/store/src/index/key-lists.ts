import { memo } from "@fieldwork/core";
import type { Tables } from "./tables.ts";
import { requireAllKeys, requireTallied, talliedCount, tallyOf } from "./tallies.ts";

/** Which files have each key, by their numbers. It caches what it reads, so it serves one transaction. */
export class KeyLists {
  readonly #holders = new Map<string, number[]>();
  readonly #counts = new Map<string, number>();
  readonly #keys = new Map<string, string[]>();

  constructor(private readonly tables: Tables) {}

  count(key: string): number {
    const counted = (): number => talliedCount(this.tables, "key", key, JSON.stringify(key));
    return this.#holders.get(key)?.length ?? memo(this.#counts, key, counted);
  }

  /** The files that have a key from each group, and none of `without`. */
  select(groups: readonly (readonly string[])[], without: readonly string[]): number[] {
    const [fewest = [], ...others] = groups.map((keys) => this.#holdersOf(keys)).sort((a, b) => a.length - b.length);
    const kept = others.reduce((numbers, other) => sift(numbers, other, true), fewest);
    return kept.length > 0 ? sift(kept, this.#holdersOf(without), false) : kept;
  }

  keys(prefix: string): readonly string[] {
    // It leaps from each key to the next, so a key that many files have costs no more than any other.
    const query = `WITH RECURSIVE next (found) AS (
        SELECT (SELECT min(key) FROM keys WHERE key >= ?1)
        UNION ALL SELECT (SELECT min(key) FROM keys WHERE key > found) FROM next WHERE instr(found, ?1) = 1)
      SELECT group_concat(json_quote(found)) FROM next WHERE instr(found, ?1) = 1`;
    return memo(this.#keys, prefix, () => {
      const keys = this.tables.list<string>(query, prefix);
      requireAllKeys(this.tables, prefix, keys);
      return keys;
    });
  }

  /** For each of these keys, the numbers of the files that have it. There is a hole where none has. */
  lookUp(keys: readonly string[]): number[][] {
    const query = "SELECT group_concat(j.key || ',' || n) FROM json_each(?) j CROSS JOIN keys t ON t.key = j.value";
    const pairs = keys.length > 0 ? this.tables.list<number>(query, JSON.stringify(keys)) : [];
    const lists: number[][] = [];
    for (let at = 0; at < pairs.length; at += 2) {
      const [rank = 0, n = 0] = [pairs[at], pairs[at + 1]];
      if (lists[rank]) lists[rank].push(n);
      else lists[rank] = [n];
    }
    requireTallied(
      this.tables,
      "key",
      keys,
      keys.map((_, at) => tallyOf(lists[at])),
    );
    return lists;
  }

  /** The numbers of the files that have any of these keys, in order. */
  #holdersOf(keys: readonly string[]): number[] {
    const query = "SELECT group_concat(n) FROM (SELECT n FROM keys WHERE key = ? ->> '$' ORDER BY n)";
    const read = (key: string): number[] => {
      const numbers = this.tables.list<number>(query, JSON.stringify(key));
      requireTallied(this.tables, "key", [key], [tallyOf(numbers)]);
      return numbers;
    };
    const lists = keys.map((key) => memo(this.#holders, key, () => read(key))).filter(({ length }) => length > 0);
    if (lists.length < 2) return lists[0] ?? [];
    return memo(this.#holders, JSON.stringify(keys), () => [...new Set(lists.flat())].sort((a, b) => a - b));
  }
}

/** Those of `numbers` that are in `other`, or else those that are not. Both are in order. */
function sift(numbers: readonly number[], other: readonly number[], inside: boolean): number[] {
  const kept: number[] = [];
  let at = 0;
  for (const n of numbers) {
    while (at < other.length && (other[at] ?? n) < n) at++;
    if ((other[at] === n) === inside) kept.push(n);
  }
  return kept;
}
