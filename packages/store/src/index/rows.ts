import { crc32 } from "node:zlib";
import { type Entry, keysOf, memo } from "@fieldwork/core";
import { documentTerms } from "./search-terms.ts";
import type { Tables } from "./tables.ts";
import { addTallies, type Tally } from "./tallies.ts";

/** What is known of all the files together. Ranking needs the first two. */
export interface Totals {
  documents: number;
  terms: number;
  files: number;
  /** The highest number that a file has had. None is given twice. */
  last: number;
}

export const NO_TOTALS: Totals = { documents: 0, terms: 0, files: 0, last: 0 };

/** The key of the one file at a path. */
export const pathKey = (path: string): string => `/${path}`;

/** Deletes the rows of `gone`, which are given with their numbers, and inserts those of `fresh`. Returns the new totals. */
export function replaceRows(tables: Tables, gone: [number, Entry][], fresh: Entry[], before: Totals): Totals {
  const { documents, terms, files, last } = before;
  const totals = { documents, terms, files: files - gone.length + fresh.length, last: last + fresh.length };
  const tallies = new Map<string, Tally>();
  const textOf = (n: number, entry: Entry, sign: number): string => {
    const own = documentTerms(entry);
    totals.documents += own.length > 0 ? sign : 0;
    totals.terms += sign * own.length;
    for (const term of new Set(own)) {
      const tally = memo(tallies, term, (): Tally => [0, 0]);
      tally[0] += sign;
      tally[1] += sign * n;
    }
    return own.join(" ");
  };
  const changeKeys = (sql: string, changed: [number, Entry][], sign: number): void => {
    // An object in which a name may come twice, which SQLite takes apart in one pass.
    const pairs = changed.flatMap(([n, { record }]) =>
      [pathKey(record.path), ...keysOf(record)].map((key) => `${JSON.stringify(key)}:${n}`),
    );
    tables.run(sql, `{${pairs}}`);
    const rows = `SELECT hex(key), ${sign} * count(DISTINCT value), ${sign} * sum(DISTINCT value) FROM json_each(?) GROUP BY key`;
    addTallies(tables, "key", rows, `{${pairs}}`);
  };

  changeKeys("DELETE FROM keys WHERE (key, n) IN (SELECT key, value FROM json_each(?))", gone, -1);
  for (const [n, entry] of gone) {
    const text = textOf(n, entry, -1);
    if (text) tables.run("INSERT INTO terms (terms, rowid, text) VALUES ('delete', CAST(? AS INTEGER), ?)", n, text);
    for (const table of ["files", "bodies"]) tables.run(`DELETE FROM ${table} WHERE n = ?`, n);
  }

  const numbered = fresh.map((entry, at): [number, Entry] => [last + 1 + at, entry]);
  changeKeys("INSERT OR IGNORE INTO keys SELECT key, value FROM json_each(?)", numbered, 1);
  const insert = (sql: string, value: (entry: Entry, n: number) => string): void =>
    tables.run(sql, last + 1, JSON.stringify(numbered.map(([n, entry]) => value(entry, n))));
  insert("INSERT INTO files SELECT ? + key, value ->> '$[1].path', value FROM json_each(?)", ({ record }, n) =>
    sealed(n, record),
  );
  insert("INSERT INTO bodies SELECT ? + key, value FROM json_each(?)", ({ body }, n) => sealed(n, body));
  insert(
    "INSERT INTO terms (rowid, text) SELECT CAST(? + key AS INTEGER), value FROM json_each(?) WHERE value <> ''",
    (entry, n) => textOf(n, entry, 1),
  );
  const rows = "SELECT hex(key), value ->> 0, value ->> 1 FROM json_each(?) WHERE true";
  addTallies(tables, "term", rows, `{${[...tallies].map(([term, tally]) => `${JSON.stringify(term)}:[${tally}]`)}}`);
  return totals;
}

/** A row's text: its value, after a checksum that also ties it to its number. */
export function sealed(n: number, value: unknown): string {
  const json = JSON.stringify(value);
  return `[${crc32(json, n)},${json}]`;
}

/** The rows of these numbers that exist, each checked against its checksum. */
export function readRows<T>(
  tables: Tables,
  table: "files" | "bodies" | "summary",
  numbers: readonly number[],
): [n: number, bytes: number, value: T][] {
  const query = `SELECT group_concat('[' || n || ',' || octet_length(json) || ',' || json || ']')
    FROM ${table} WHERE n IN (SELECT value FROM json_each(?))`;
  const bytes = tables.bytes(query, JSON.stringify(numbers));
  let end = -2;
  return tables.parse<[number, number, [number, T]]>(bytes).map(([n, size, row]) => {
    const start = end + `],[${n},${size},`.length;
    end = start + size;
    const isWhole = Array.isArray(row) && crc32(bytes.subarray(start + `[${row[0]},`.length, end - 1), n) === row[0];
    if (!isWhole) throw tables.damaged(`row ${n} of ${table} has changed`);
    return [n, size, row[1]];
  });
}
