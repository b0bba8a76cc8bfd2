import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Body } from "@fieldwork/core/chunk";
import { memo } from "@fieldwork/core/memo";
import { type Entry, type FileRecord, keysOf, type Records } from "@fieldwork/core/record";
import Database from "libsql";
import type { Config } from "../config.ts";
import { sqliteCode } from "../lock.ts";
import { documentTerms } from "./terms.ts";

/** Part of the file's name. Raise it whenever a file would be read into another record, key or term. */
export const INDEX_VERSION = 1;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS summary (json TEXT);
  CREATE TABLE IF NOT EXISTS files (n INTEGER PRIMARY KEY, path TEXT UNIQUE, record TEXT);
  CREATE TABLE IF NOT EXISTS bodies (n INTEGER PRIMARY KEY, body TEXT);
  CREATE TABLE IF NOT EXISTS keys (key TEXT, n INTEGER, PRIMARY KEY (key, n)) WITHOUT ROWID;
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(text, content='', tokenize="ascii tokenchars '+#'");`;
const BATCH = 500;

/** What the index holds: the records of one commit, read with one configuration. */
export interface Summary {
  commit?: string;
  configText: string;
  config: Config;
  size: number;
  documents: number;
  terms: number;
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(?:CORRUPT|NOTADB)/.test(sqliteCode(error));
}

/**
 * The records of one commit in SQLite, read on demand. A reader stays inside one transaction, so it keeps seeing
 * that commit while another process moves the index on. Rows travel as JSON, because a call into libsql costs far
 * more than a row does.
 */
export class Index implements Records {
  summary: Summary | undefined;

  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #numbered = new Map<number, FileRecord>();
  readonly #numbers = new Map<string, number | undefined>();
  readonly #found = new Map<string, FileRecord[]>();
  readonly #counts = new Map<string, number>();
  readonly #bodies = new Map<string, Body>();

  private constructor(file: string) {
    this.#database = new Database(file);
    this.#database.exec("PRAGMA busy_timeout = 600000; PRAGMA synchronous = NORMAL");
    if (this.#value("SELECT count(*) FROM sqlite_schema WHERE name = 'terms'") === 0) {
      this.#database.exec(`PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
    }
    this.#begin("BEGIN");
  }

  static open(file: string): Index {
    for (let attempt = 0; ; attempt++) {
      try {
        mkdirSync(dirname(file), { recursive: true });
        return new Index(file);
      } catch (error) {
        if (isDamage(error) && attempt === 0) Index.discard(file);
        // Two first commands can meet while switching to WAL, for which SQLite does not wait.
        // Where the git directory is read-only, the index lasts for this one command.
        else if (sqliteCode(error) !== "SQLITE_BUSY" || attempt > 100) return new Index(":memory:");
      }
    }
  }

  static discard(file: string): void {
    for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
  }

  get size(): number {
    return this.summary?.size ?? 0;
  }

  get(path: string): FileRecord | undefined {
    const n = memo(
      this.#numbers,
      path,
      () => this.#json<number>("SELECT group_concat(n) FROM files WHERE path = ?", path)[0],
    );
    return n === undefined ? undefined : this.#records([n])[0];
  }

  body(path: string): Body {
    if (!this.#bodies.has(path) && this.get(path)) this.prefetch([], [path]);
    return this.#bodies.get(path) ?? {};
  }

  find(key: string): readonly FileRecord[] {
    if (!this.#found.has(key)) this.prefetch([key]);
    return this.#found.get(key) ?? [];
  }

  count(key: string): number {
    const query = "SELECT count(*) FROM keys WHERE key = ? ->> '$'";
    return (
      this.#found.get(key)?.length ?? memo(this.#counts, key, () => Number(this.#value(query, JSON.stringify(key))))
    );
  }

  all(): readonly FileRecord[] {
    return this.#records(this.#json("SELECT group_concat(n) FROM files"));
  }

  prefetch(keys: readonly string[], bodies: readonly string[] = []): void {
    const wanted = [...new Set(keys)].filter((key) => !this.#found.has(key));
    if (wanted.length > 0) {
      const query = "SELECT group_concat(j.key || ',' || n) FROM json_each(?) j CROSS JOIN keys ON keys.key = j.value";
      const pairs = this.#json<number>(query, JSON.stringify(wanted));
      const records = this.#records(pairs.filter((_, at) => at % 2 === 1));
      const lists = wanted.map((key) => memo(this.#found, key, () => []));
      for (const [at, record] of records.entries()) lists[pairs[2 * at] ?? 0]?.push(record);
    }
    const missing = bodies.flatMap((path) => (this.#bodies.has(path) ? [] : (this.#numbers.get(path) ?? [])));
    for (const [n, body] of this.#rows<Body>("bodies", "body", missing))
      this.#bodies.set(this.#numbered.get(n)?.path ?? "", body);
  }

  /** The best `limit` files that hold all the terms, each with its BM25 score. */
  search(terms: readonly string[], limit: number): [FileRecord, number][] {
    const ranked =
      "SELECT n, -bm25(terms) AS score FROM terms CROSS JOIN files ON n = terms.rowid WHERE terms MATCH ? ORDER BY score DESC, path LIMIT CAST(? AS INTEGER)";
    const hits = this.#json<[number, number]>(
      `SELECT group_concat('[' || n || ',' || score || ']') FROM (${ranked})`,
      matchAll(terms),
      limit,
    );
    return this.#records(hits.map(([n]) => n)).map((record, at) => [record, hits[at]?.[1] ?? 0]);
  }

  documentsWith(term: string): number {
    return Number(this.#value("SELECT count(*) FROM terms WHERE terms MATCH ?", matchAll([term])));
  }

  /** Runs `work` as the index's only writer. It sees the latest state, which another process may have moved. */
  async update(work: () => Promise<void>): Promise<void> {
    this.#begin("COMMIT; BEGIN IMMEDIATE");
    try {
      await work();
    } catch (error) {
      if (this.#database.inTransaction) this.#begin("ROLLBACK; BEGIN");
      throw error;
    }
    this.#begin("COMMIT; BEGIN");
  }

  clear(): void {
    this.#begin(
      "DELETE FROM summary; DELETE FROM files; DELETE FROM bodies; DELETE FROM keys; INSERT INTO terms (terms) VALUES ('delete-all')",
    );
  }

  write(changes: ReadonlyMap<string, Entry | null>, summary: Omit<Summary, "documents" | "terms">): void {
    const totals = { documents: this.summary?.documents ?? 0, terms: this.summary?.terms ?? 0 };
    const rowsOf = (n: number, entry: Entry, sign: number): { keys: unknown[]; terms: unknown[] } => {
      const terms = documentTerms(entry);
      totals.documents += terms.length > 0 ? sign : 0;
      totals.terms += sign * terms.length;
      return {
        keys: keysOf(entry.record).map((key) => [key, n]),
        terms: terms.length > 0 ? [[n, terms.join(" ")]] : [],
      };
    };
    const run = (statement: string, rows: unknown[]): void => {
      if (rows.length > 0) this.#statement(statement).run([JSON.stringify(rows)]);
    };
    let last = Number(this.#value("SELECT coalesce(max(n), 0) FROM files"));
    const all = [...changes];
    for (let at = 0; at < all.length; at += BATCH) {
      const batch = all.slice(at, at + BATCH);
      const old = batch.flatMap(([path]) => (this.summary && this.get(path)) || []);
      const numbers = old.map(({ path }) => this.#numbers.get(path) ?? 0);
      const gone = old.map((record, rank) => rowsOf(numbers[rank] ?? 0, { record, body: this.body(record.path) }, -1));
      run(
        "DELETE FROM keys WHERE (key, n) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))",
        gone.flatMap(({ keys }) => keys),
      );
      run(
        "INSERT INTO terms (terms, rowid, text) SELECT 'delete', value ->> 0, value ->> 1 FROM json_each(?)",
        gone.flatMap(({ terms }) => terms),
      );
      for (const table of ["files", "bodies"])
        run(`DELETE FROM ${table} WHERE n IN (SELECT value FROM json_each(?))`, numbers);

      const fresh = batch.flatMap(([, entry]) => (entry ? { n: ++last, entry, ...rowsOf(last, entry, 1) } : []));
      run(
        "INSERT INTO files SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)",
        fresh.map(({ n, entry: { record } }) => [n, record.path, JSON.stringify(record)]),
      );
      run(
        "INSERT INTO bodies SELECT value ->> 0, value ->> 1 FROM json_each(?)",
        fresh.map(({ n, entry }) => [n, JSON.stringify(entry.body)]),
      );
      run(
        "INSERT OR IGNORE INTO keys SELECT value ->> 0, value ->> 1 FROM json_each(?)",
        fresh.flatMap(({ keys }) => keys),
      );
      run(
        "INSERT INTO terms (rowid, text) SELECT value ->> 0, value ->> 1 FROM json_each(?)",
        fresh.flatMap(({ terms }) => terms),
      );
    }
    this.#database.exec("DELETE FROM summary");
    this.#statement("INSERT INTO summary VALUES (?)").run([JSON.stringify({ ...summary, ...totals })]);
  }

  close(): void {
    if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
    this.#database.close();
  }

  #begin(statements: string): void {
    this.#database.exec(statements);
    for (const cache of [this.#numbered, this.#numbers, this.#found, this.#counts, this.#bodies]) cache.clear();
    [this.summary] = this.#json<Summary>("SELECT group_concat(json) FROM summary");
  }

  #records(numbers: readonly number[]): FileRecord[] {
    for (const [n, record] of this.#rows<FileRecord>(
      "files",
      "record",
      numbers.filter((n) => !this.#numbered.has(n)),
    )) {
      this.#numbered.set(n, record);
      this.#numbers.set(record.path, n);
    }
    return numbers.flatMap((n) => this.#numbered.get(n) ?? []);
  }

  #rows<T>(table: string, column: string, numbers: readonly number[]): [number, T][] {
    const query = `SELECT group_concat('[' || n || ',' || ${column} || ']') FROM ${table} WHERE n IN (SELECT value FROM json_each(?))`;
    const rows: [number, T][][] = [];
    for (let at = 0; at < numbers.length; at += BATCH)
      rows.push(this.#json(query, JSON.stringify(numbers.slice(at, at + BATCH))));
    return rows.flat();
  }

  #statement(sql: string): Database.Statement {
    return memo(this.#statements, sql, () => this.#database.prepare(sql));
  }

  #value(sql: string, ...parameters: (string | number)[]): unknown {
    const statement = memo(this.#statements, sql, () => this.#database.prepare(sql).raw());
    return (statement.get(parameters) as unknown[])[0];
  }

  #json<T>(sql: string, ...parameters: (string | number)[]): T[] {
    return JSON.parse(`[${this.#value(sql, ...parameters) ?? ""}]`);
  }
}

/** Terms hold only letters, digits, `+` and `#`, so quotes make each of them plain text to FTS5. */
function matchAll(terms: readonly string[]): string {
  return terms.map((term) => `"${term}"`).join(" ");
}
