import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import type { Body } from "@fieldwork/core/chunk";
import { messageOf } from "@fieldwork/core/errors";
import { memo } from "@fieldwork/core/memo";
import type { Entry, FileRecord, Records } from "@fieldwork/core/record";
import { sqliteCode } from "@fieldwork/git/lock";
import { reached } from "@fieldwork/git/steps";
import { LRUCache } from "lru-cache";
import type { Config } from "../config.ts";
import { IndexDamage } from "./damage.ts";
import { spareMemoryFor } from "./heap.ts";
import { NO_TOTALS, pathKey, readRows, replaceRows, sealed, type Totals } from "./rows.ts";
import { BATCH, type OnDamage, Tables } from "./tables.ts";
import { requireAllKeys, requireAllTallied, requireTallied, type Tallied, tallyOf } from "./tallies.ts";

/** Part of the file's name. Raise it whenever a file would be read into another record, key or term. */
export const INDEX_VERSION = 7;

/** How much is kept in memory, so that reading a whole field does not keep all its text there. */
const KEPT = { bodyChars: 18_000_000, hits: 100_000 };
/** Up to so many words, all that ranks a search has a checksum. Which files it finds is always checked. */
const CHECKED_TERMS = 100_000;
/** A row's path, which breaks ties. It is outside the checksum, so if it is not the record's, reading it as JSON fails. */
const CHECKED_PATH = `iif(instr(json, '"' || path || '"') OR path = json ->> '$[1].path', path, json(concat('?', path)))`;
const NONE: readonly FileRecord[] = [];

/** What the index holds: the records of one commit, read with one configuration. */
export interface Summary extends Totals {
  commit?: string;
  configText: string;
  config: Config;
  size: number;
  checksum?: number;
}

export type Hit = [FileRecord, number];

/** What has been read in one transaction. */
class Loaded {
  areTermsChecked = false;
  readonly records = new Map<number, FileRecord>();
  readonly numbers = new Map<string, number | undefined>();
  readonly found = new Map<string, readonly FileRecord[]>();
  /** The numbers of the files that have a key, in order. */
  readonly postings = new Map<string, number[]>();
  readonly counts = new Map<string, number>();
  readonly keys = new Map<string, string[]>();
  readonly bodies = new LRUCache<number, Body>({ maxSize: KEPT.bodyChars });
  readonly hits = new LRUCache<string, Hit[]>({ maxSize: KEPT.hits, sizeCalculation: ({ length }) => length + 10 });
  /** The files whose bodies are about to be read, and the place among them of the last that had to be fetched. */
  ahead: { paths: readonly string[]; at: number } = { paths: [], at: 0 };
}

/**
 * The records of one commit in SQLite, read on demand. A reader stays inside one transaction, so it keeps seeing
 * that commit while another process moves the index on.
 */
export class RecordIndex implements Records {
  summary: Summary | undefined;

  readonly #tables: Tables;
  #loaded = new Loaded();

  private constructor(file: string, onDamage: OnDamage = "discard") {
    this.#tables = new Tables(file, onDamage);
    this.#begin("BEGIN");
  }

  static open(file: string): RecordIndex {
    for (let attempt = 0; ; attempt++) {
      try {
        mkdirSync(dirname(file), { recursive: true });
        return new RecordIndex(file);
      } catch (error) {
        if (error instanceof IndexDamage && attempt === 0) continue;
        // Two first commands can meet while switching to WAL, for which SQLite does not wait.
        // Where the git directory is read-only, the index lasts for this one command.
        if (sqliteCode(error) !== "SQLITE_BUSY" || attempt > 100) return new RecordIndex(":memory:");
      }
    }
  }

  /** What is wrong in an index file, by every check that any reader would make. It discards nothing. */
  static damageIn(file: string): string | undefined {
    if (!existsSync(file)) return undefined;
    let index: RecordIndex | undefined;
    try {
      index = new RecordIndex(file, "keep");
      index.#checkAll();
      return undefined;
    } catch (error) {
      if (error instanceof IndexDamage) return messageOf(error.cause);
      throw error;
    } finally {
      index?.close();
    }
  }

  get size(): number {
    return this.summary?.size ?? 0;
  }

  get(path: string): FileRecord | undefined {
    const n = this.#numberOf(path);
    return n === undefined ? undefined : this.#records([n])[0];
  }

  body(path: string): Body {
    const n = this.#numberOf(path);
    return n === undefined ? {} : (this.#loaded.bodies.get(n) ?? this.#readBodies(path, n));
  }

  find(key: string): readonly FileRecord[] {
    if (!this.#loaded.found.has(key)) this.prefetch([key]);
    return this.#loaded.found.get(key) ?? NONE;
  }

  count(key: string): number {
    const { found, postings, counts } = this.#loaded;
    const counted = (): number => this.#tallied("key", key, "n", "keys WHERE key = ? ->> '$'", JSON.stringify(key));
    return (found.get(key) ?? postings.get(key))?.length ?? memo(counts, key, counted);
  }

  select(groups: readonly (readonly string[])[], without: readonly string[] = []): readonly FileRecord[] {
    const [fewest = [], ...others] = groups.map((keys) => this.#holders(keys)).sort((a, b) => a.length - b.length);
    const kept = others.reduce((numbers, other) => sift(numbers, other, true), fewest);
    return this.#records(kept.length > 0 ? sift(kept, this.#holders(without), false) : kept);
  }

  keys(prefix: string): readonly string[] {
    // It leaps from each key to the next, so a key that many files have costs no more than any other.
    const query = `WITH RECURSIVE next (found) AS (
        SELECT (SELECT min(key) FROM keys WHERE key >= ?1)
        UNION ALL SELECT (SELECT min(key) FROM keys WHERE key > found) FROM next WHERE instr(found, ?1) = 1)
      SELECT group_concat(json_quote(found)) FROM next WHERE instr(found, ?1) = 1`;
    return memo(this.#loaded.keys, prefix, () => {
      const keys = this.#tables.list<string>(query, prefix);
      requireAllKeys(this.#tables, prefix, keys);
      return keys;
    });
  }

  all(): readonly FileRecord[] {
    return this.#records(this.#everyNumber());
  }

  prefetch(keys: readonly string[], paths: readonly string[] = []): void {
    const { found } = this.#loaded;
    const wanted = [...new Set(keys.filter((key) => !found.has(key)))];
    const lists = this.#lookUp(wanted);
    this.#records(lists.flat());
    for (const [at, key] of wanted.entries()) found.set(key, lists[at] ? this.#records(lists[at]) : NONE);
    if (paths.length === 0) return;
    this.#number(paths);
    this.#loaded.ahead = { paths, at: 0 };
  }

  /** The best `limit` files that hold all the terms, each with its BM25 score. */
  search(terms: readonly string[], limit: number): readonly Hit[] {
    for (const term of terms) this.documentsWith(term);
    // The outer join keeps a hit whose file's row is lost, so that the damage shows.
    const ranked = `SELECT terms.rowid AS n, -bm25(terms) AS score FROM terms LEFT JOIN files ON files.n = terms.rowid
      WHERE terms MATCH ? ORDER BY score DESC, ${CHECKED_PATH} LIMIT CAST(? AS INTEGER)`;
    return memo<string, Hit[]>(this.#loaded.hits, `${limit} ${terms}`, () => {
      const query = `SELECT group_concat('[' || n || ',' || score || ']') FROM (${ranked})`;
      const hits = this.#tables.list<[number, number]>(query, matchAll(terms), limit);
      return this.#records(hits.map(([n]) => n)).map((record, at): Hit => [record, hits[at]?.[1] ?? 0]);
    });
  }

  documentsWith(term: string): number {
    this.#checkTerms();
    return memo(this.#loaded.counts, `term ${term}`, () =>
      this.#tallied("term", term, "rowid", "terms WHERE terms MATCH ?", matchAll([term])),
    );
  }

  /** Runs `work` as the index's only writer. It sees the latest state, which another process may have moved. */
  async update(work: () => Promise<void>): Promise<void> {
    this.#begin("COMMIT; BEGIN IMMEDIATE");
    try {
      await work();
    } catch (error) {
      if (this.#tables.inTransaction) this.#begin("ROLLBACK; BEGIN");
      throw error;
    }
    reached("index.written");
    this.#begin("COMMIT; BEGIN");
  }

  clear(): void {
    const tables = ["summary", "files", "bodies", "keys", "key_tallies", "term_tallies"];
    this.#begin(
      `${tables.map((table) => `DELETE FROM ${table};`).join("")} INSERT INTO terms (terms) VALUES ('delete-all')`,
    );
  }

  write(changes: ReadonlyMap<string, Entry | null>, summary: Omit<Summary, keyof Totals>): void {
    this.#checkTerms();
    const paths = [...changes.keys()];
    if (paths.length > BATCH) spareMemoryFor(summary.size);
    this.prefetch([], paths);
    const gone = paths.flatMap((path): [number, Entry][] => {
      const [n, record] = [this.#numberOf(path), this.get(path)];
      return n !== undefined && record ? [[n, { record, body: this.body(path) }]] : [];
    });
    const fresh = [...changes.values()].filter((entry) => entry !== null);
    const totals = replaceRows(this.#tables, gone, fresh, this.summary ?? NO_TOTALS);
    // FTS5 keeps new words in memory until it is told to write them.
    if (totals.terms <= CHECKED_TERMS) this.#tables.exec("INSERT INTO terms (terms) VALUES ('flush')");
    const checksum = this.#checksumOfTerms(totals);
    this.#tables.run("REPLACE INTO summary VALUES (1, ?)", sealed(1, { ...summary, ...totals, checksum }));
    this.#forget();
  }

  close(): void {
    this.#tables.close();
  }

  /** Undefined for a large index, where this would take too long for each command. */
  #checksumOfTerms({ terms }: Totals): number | undefined {
    const query = `SELECT concat((SELECT group_concat(id || hex(block)) FROM terms_data),
      (SELECT group_concat(hex(segid) || hex(term) || hex(pgno)) FROM terms_idx), (SELECT group_concat(id || hex(sz)) FROM terms_docsize))`;
    return terms > CHECKED_TERMS ? undefined : crc32(String(this.#tables.value(query)));
  }

  #checkAll(): void {
    const tables = this.#tables;
    const verdict = tables.bytes("SELECT * FROM pragma_integrity_check(1)").toString();
    if (verdict !== "ok") throw tables.damaged(verdict.replace(/\s+/g, " "));
    this.#checkTerms();
    requireAllTallied(tables);
    tables.value(`SELECT count(${CHECKED_PATH}) FROM files`);
    const numbers = this.#everyNumber();
    for (let at = 0; at < numbers.length; at += BATCH) {
      const batch = numbers.slice(at, at + BATCH);
      for (const table of ["files", "bodies"] as const)
        if (readRows(tables, table, batch).length < batch.length) throw tables.damaged(`a row of ${table} is missing`);
    }
  }

  #checkTerms(): void {
    const { summary } = this;
    if (this.#loaded.areTermsChecked || summary?.checksum === undefined) return;
    if (summary.checksum !== this.#checksumOfTerms(summary))
      throw this.#tables.damaged("its lists of words have changed");
    this.#loaded.areTermsChecked = true;
  }

  #begin(statements: string): void {
    this.#tables.exec(statements);
    this.#forget();
  }

  #forget(): void {
    this.#loaded = new Loaded();
    this.summary = readRows<Summary>(this.#tables, "summary", [1])[0]?.[2];
  }

  #everyNumber(): number[] {
    const numbers = this.#tables.list<number>("SELECT group_concat(n) FROM files");
    if (numbers.length !== (this.summary?.files ?? 0)) throw this.#tables.damaged("a row of files is missing");
    return numbers;
  }

  /** How many files a key or a word has, by a `column` of their numbers in these `rows`. */
  #tallied(kind: Tallied, name: string, column: string, rows: string, parameter: string): number {
    const query = `SELECT count(*) || ',' || CAST(total(${column}) AS INTEGER) FROM ${rows}`;
    const [count = 0, sum = 0] = this.#tables.list<number>(query, parameter);
    requireTallied(this.#tables, kind, [name], [[count, sum]]);
    return count;
  }

  /** For each of these keys, the numbers of the files that have it. There is a hole where none has. */
  #lookUp(keys: readonly string[]): number[][] {
    const query = "SELECT group_concat(j.key || ',' || n) FROM json_each(?) j CROSS JOIN keys t ON t.key = j.value";
    const pairs = keys.length > 0 ? this.#tables.list<number>(query, JSON.stringify(keys)) : [];
    const lists: number[][] = [];
    for (let at = 0; at < pairs.length; at += 2) {
      const [rank = 0, n = 0] = [pairs[at], pairs[at + 1]];
      if (lists[rank]) lists[rank].push(n);
      else lists[rank] = [n];
    }
    requireTallied(
      this.#tables,
      "key",
      keys,
      keys.map((_, at) => tallyOf(lists[at])),
    );
    return lists;
  }

  #number(paths: readonly string[]): void {
    const { numbers } = this.#loaded;
    const wanted = paths.filter((path) => !numbers.has(path));
    const lists = this.#lookUp(wanted.map(pathKey));
    for (const [at, path] of wanted.entries()) numbers.set(path, lists[at]?.[0]);
    this.#records(lists.flat());
  }

  #numberOf(path: string): number | undefined {
    if (!this.#loaded.numbers.has(path)) this.#number([path]);
    return this.#loaded.numbers.get(path);
  }

  /** The numbers of the files that have any of these keys, in order. */
  #holders(keys: readonly string[]): number[] {
    const query = "SELECT group_concat(n) FROM (SELECT n FROM keys WHERE key = ? ->> '$' ORDER BY n)";
    const { postings } = this.#loaded;
    const read = (key: string): number[] => {
      const numbers = this.#tables.list<number>(query, JSON.stringify(key));
      requireTallied(this.#tables, "key", [key], [tallyOf(numbers)]);
      return numbers;
    };
    const lists = keys.map((key) => memo(postings, key, () => read(key))).filter(({ length }) => length > 0);
    if (lists.length < 2) return lists[0] ?? [];
    return memo(postings, JSON.stringify(keys), () => [...new Set(lists.flat())].sort((a, b) => a - b));
  }

  #records(wanted: readonly number[]): FileRecord[] {
    const { records, numbers } = this.#loaded;
    const missing = wanted.filter((n) => !records.has(n));
    spareMemoryFor(records.size + missing.length);
    for (let at = 0; at < missing.length; at += BATCH) {
      for (const [n, , record] of readRows<FileRecord>(this.#tables, "files", missing.slice(at, at + BATCH))) {
        records.set(n, record);
        numbers.set(record.path, n);
      }
    }
    return wanted.map((n) => records.get(n) ?? this.#lacks(n));
  }

  #lacks(n: number): never {
    throw this.#tables.damaged(`row ${n} is missing`);
  }

  /** Reads one body, and with it the next of those that were announced. */
  #readBodies(path: string, wanted: number): Body {
    const { ahead, bodies, numbers } = this.#loaded;
    const at = ahead.paths.indexOf(path, ahead.at);
    // A reader that goes its own way would make each read search the whole list.
    this.#loaded.ahead = at < 0 ? { paths: [], at: 0 } : { paths: ahead.paths, at };
    const next = this.#loaded.ahead.paths.slice(at, at + BATCH).flatMap((each) => numbers.get(each) ?? []);
    const rows = readRows<Body>(this.#tables, "bodies", [wanted, ...next.filter((n) => !bodies.has(n))]);
    for (const [n, size, body] of rows) bodies.set(n, body, { size });
    return rows.find(([n]) => n === wanted)?.[2] ?? this.#lacks(wanted);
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

/** Terms hold only letters, digits, `+` and `#`, so quotes make each of them plain text to FTS5. */
function matchAll(terms: readonly string[]): string {
  return terms.map((term) => `"${term}"`).join(" ");
}
