import { type Entry, keysOf } from "@fieldwork/core/record";
import type { Tables } from "./tables.ts";
import { documentTerms } from "./terms.ts";

/** What ranking needs to know of all the files together. */
export interface Totals {
  documents: number;
  terms: number;
}

/** Deletes the rows of `gone`, which are given with their numbers, and inserts those of `fresh`. Returns the new totals. */
export function replaceRows(tables: Tables, gone: [number, Entry][], fresh: Entry[], before: Totals): Totals {
  const totals = { ...before };
  const textOf = (entry: Entry, sign: number): string => {
    const terms = documentTerms(entry);
    totals.documents += terms.length > 0 ? sign : 0;
    totals.terms += sign * terms.length;
    return terms.join(" ");
  };
  /** An object in which a name may come twice, which SQLite takes apart in one pass. */
  const keyed = (files: [number, Entry][]): string =>
    `{${files.flatMap(([n, { record }]) => keysOf(record).map((key) => `${JSON.stringify(key)}:${n}`))}}`;

  const last = Number(tables.value("SELECT coalesce(max(n), 0) FROM files"));
  tables.run("DELETE FROM keys WHERE (key, n) IN (SELECT key, value FROM json_each(?))", keyed(gone));
  for (const [n, entry] of gone) {
    const text = textOf(entry, -1);
    if (text) tables.run("INSERT INTO terms (terms, rowid, text) VALUES ('delete', CAST(? AS INTEGER), ?)", n, text);
    for (const table of ["files", "bodies"]) tables.run(`DELETE FROM ${table} WHERE n = ?`, n);
  }

  const numbered = fresh.map((entry, at): [number, Entry] => [last + 1 + at, entry]);
  tables.run("INSERT OR IGNORE INTO keys SELECT key, value FROM json_each(?)", keyed(numbered));
  const insert = (sql: string, values: unknown[]): void => tables.run(sql, last + 1, JSON.stringify(values));
  insert(
    "INSERT INTO files SELECT ? + key, value ->> 'path', value FROM json_each(?)",
    fresh.map(({ record }) => record),
  );
  insert(
    "INSERT INTO bodies SELECT ? + key, value FROM json_each(?)",
    fresh.map(({ body }) => body),
  );
  insert(
    "INSERT INTO terms (rowid, text) SELECT CAST(? + key AS INTEGER), value FROM json_each(?) WHERE value <> ''",
    fresh.map((entry) => textOf(entry, 1)),
  );
  return totals;
}
