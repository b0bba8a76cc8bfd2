import type { Tables } from "./tables.ts";

/**
 * A damaged list of files reads as another list, or as none, even to SQLite's own check. So the count and the sum of
 * each key's and each word's file numbers are kept a second time, under its name in hex, which no one change alters
 * together with the name itself.
 */
export type Tallied = "key" | "term";

export type Tally = [count: number, sum: number];

export const tallyOf = (numbers: readonly number[] = []): Tally => [
  numbers.length,
  numbers.reduce((sum, n) => sum + n, 0),
];

/** `rows` selects from `json` a name, and what to add to its count and its sum. */
export function addTallies(tables: Tables, kind: Tallied, rows: string, json: string): void {
  const update = "ON CONFLICT DO UPDATE SET count = count + excluded.count, sum = sum + excluded.sum";
  tables.run(`INSERT INTO ${kind}_tallies ${rows} ${update}`, json);
}

/** Refuses unless what was found under each name is what was written. */
export function requireTallied(tables: Tables, kind: Tallied, names: readonly string[], found: readonly Tally[]): void {
  if (names.length === 0) return;
  const query = `SELECT group_concat(j.key || ',' || count || ',' || sum)
    FROM json_each(?) j CROSS JOIN ${kind}_tallies ON name = hex(j.value)`;
  const rows = tables.list<number>(query, JSON.stringify(names));
  const written: Tally[] = [];
  for (let at = 0; at < rows.length; at += 3) written[rows[at] ?? 0] = [rows[at + 1] ?? 0, rows[at + 2] ?? 0];
  const differs = ([count, sum]: Tally, at: number): boolean =>
    count !== (written[at]?.[0] ?? 0) || sum !== (written[at]?.[1] ?? 0);
  if (found.some(differs)) throw tables.damaged(`a ${kind}'s list of files has changed`);
}

const COUNTED = {
  key: "SELECT count(*) || ',' || CAST(total(n) AS INTEGER) FROM keys WHERE key = ? ->> '$'",
  term: "SELECT count(*) || ',' || CAST(total(rowid) AS INTEGER) FROM terms WHERE terms MATCH ?",
};

/** How many files have a key or a word, checked against its tally. `spelled` is the name as the query takes it. */
export function talliedCount(tables: Tables, kind: Tallied, name: string, spelled: string): number {
  const [count = 0, sum = 0] = tables.list<number>(COUNTED[kind], spelled);
  requireTallied(tables, kind, [name], [[count, sum]]);
  return count;
}

/** Refuses unless these are exactly the keys that start with `prefix`. */
export function requireAllKeys(tables: Tables, prefix: string, keys: readonly string[]): void {
  const query = `SELECT group_concat(total) FROM (
    SELECT count(*) AS total FROM key_tallies WHERE name >= hex(?1) AND name < hex(?1) || 'G' AND count > 0
    UNION ALL SELECT count(*) FROM json_each(?2) j CROSS JOIN key_tallies ON name = hex(j.value) AND count > 0)`;
  if (tables.list<number>(query, prefix, JSON.stringify(keys)).some((total) => total !== keys.length))
    throw tables.damaged("its keys have changed");
}

/** The same for every list, which takes about as long as reading the whole index. */
export function requireAllTallied(tables: Tables): void {
  tables.exec("CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, terms, instance)");
  const lists = {
    key: "SELECT hex(key), count(*), sum(n) FROM keys GROUP BY key",
    term: "SELECT hex(term), count(DISTINCT doc), sum(DISTINCT doc) FROM temp.words GROUP BY term",
  };
  for (const [kind, found] of Object.entries(lists)) {
    const query = `WITH found AS MATERIALIZED (${found}), written AS (SELECT name, count, sum FROM ${kind}_tallies WHERE count OR sum)
      SELECT EXISTS (SELECT * FROM found EXCEPT SELECT * FROM written) OR EXISTS (SELECT * FROM written EXCEPT SELECT * FROM found)`;
    if (tables.value(query) !== 0) throw tables.damaged(`a ${kind}'s list of files has changed`);
  }
}
