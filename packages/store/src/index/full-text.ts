import { crc32 } from "node:zlib";
import type { Totals } from "./rows.ts";
import type { Tables } from "./tables.ts";
import { talliedCount } from "./tallies.ts";

/** Up to so many words, all that ranks a search has a checksum. Which files it finds is always checked. */
const CHECKED_TERMS = 100_000;
/** A row's path, which breaks ties. It is outside the checksum, so if it is not the record's, reading it as JSON fails. */
export const CHECKED_PATH = `iif(instr(json, '"' || path || '"') OR path = json ->> '$[1].path', path, json(concat('?', path)))`;

/** How many of a search's terms a file must hold. */
export type Holding = "all" | "any";

/** Terms hold only letters, digits, `+` and `#`, so quotes make each of them plain text to FTS5. */
const matching = (terms: readonly string[], holding: Holding): string =>
  terms.map((term) => `"${term}"`).join(holding === "all" ? " " : " OR ");

/** The numbers of the best `limit` files that hold the terms, each with its BM25 score. */
export function rankedFiles(
  tables: Tables,
  terms: readonly string[],
  limit: number,
  holding: Holding,
): [n: number, score: number][] {
  // The outer join keeps a hit whose file's row is lost, so that the damage shows.
  const ranked = `SELECT terms.rowid AS n, -bm25(terms) AS score FROM terms LEFT JOIN files ON files.n = terms.rowid
      WHERE terms MATCH ? ORDER BY score DESC, ${CHECKED_PATH} LIMIT CAST(? AS INTEGER)`;
  return tables.list(
    `SELECT group_concat('[' || n || ',' || score || ']') FROM (${ranked})`,
    matching(terms, holding),
    limit,
  );
}

export const filesWithTerm = (tables: Tables, term: string): number =>
  talliedCount(tables, "term", term, matching([term], "all"));

/** The checksum of FTS5's own tables. Undefined for a large index, where it would take too long for each command. */
export function checksumOfTerms(tables: Tables, { terms }: Totals): number | undefined {
  const query = `SELECT concat((SELECT group_concat(id || hex(block)) FROM terms_data),
      (SELECT group_concat(hex(segid) || hex(term) || hex(pgno)) FROM terms_idx), (SELECT group_concat(id || hex(sz)) FROM terms_docsize))`;
  return terms > CHECKED_TERMS ? undefined : crc32(String(tables.value(query)));
}

/** FTS5 keeps new words in memory, where no checksum covers them, until it is told to write them. */
export function flushTerms(tables: Tables, { terms }: Totals): void {
  if (terms <= CHECKED_TERMS) tables.exec("INSERT INTO terms (terms) VALUES ('flush')");
}
