import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { type Body, type Entry, type FileRecord, memo, messageOf, type Records } from "@fieldwork/core";
import { errorCode, reached } from "@fieldwork/git";
import { LRUCache } from "lru-cache";
import type { Config } from "../config.ts";
import { IndexDamage } from "./damage.ts";
import { CHECKED_PATH, checksumOfTerms, filesWithTerm, flushTerms, type Holding, rankedFiles } from "./full-text.ts";
import { KeyLists } from "./key-lists.ts";
import { NO_TOTALS, pathKey, readRows, replaceRows, sealed, type Totals } from "./rows.ts";
import { BATCH, type OnDamage, Tables } from "./tables.ts";
import { requireAllTallied } from "./tallies.ts";

/** Part of the file's name. Raise it whenever a file would be read into another record, key or term. */
export const INDEX_VERSION = 8;

/** How much is kept in memory, so that reading a whole field does not keep all its text there. */
const KEPT = { bodyChars: 18_000_000, hits: 100_000 };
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
  readonly termCounts = new Map<string, number>();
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
  #keyLists: KeyLists;

  private constructor(file: string, onDamage: OnDamage = "discard") {
    this.#tables = new Tables(file, onDamage);
    this.#keyLists = new KeyLists(this.#tables);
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
        if (errorCode(error) !== "SQLITE_BUSY" || attempt > 100) return new RecordIndex(":memory:");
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
    return this.#loaded.found.get(key)?.length ?? this.#keyLists.count(key);
  }

  select(groups: readonly (readonly string[])[], without: readonly string[] = []): readonly FileRecord[] {
    return this.#records(this.#keyLists.select(groups, without));
  }

  keys(prefix: string): readonly string[] {
    return this.#keyLists.keys(prefix);
  }

  all(): readonly FileRecord[] {
    return this.#records(this.#everyNumber());
  }

  prefetch(keys: readonly string[], paths: readonly string[] = []): void {
    const { found } = this.#loaded;
    const wanted = [...new Set(keys.filter((key) => !found.has(key)))];
    const lists = this.#keyLists.lookUp(wanted);
    this.#records(lists.flat());
    for (const [at, key] of wanted.entries()) found.set(key, lists[at] ? this.#records(lists[at]) : NONE);
    if (paths.length === 0) return;
    this.#number(paths);
    this.#loaded.ahead = { paths, at: 0 };
  }

  /** The best `limit` files that hold the terms, each with its BM25 score. */
  search(terms: readonly string[], limit: number, holding: Holding = "all"): readonly Hit[] {
    for (const term of terms) this.documentsWith(term);
    return memo<string, Hit[]>(this.#loaded.hits, `${limit} ${holding} ${terms}`, () => {
      const hits = rankedFiles(this.#tables, terms, limit, holding);
      return this.#records(hits.map(([n]) => n)).map((record, at): Hit => [record, hits[at]?.[1] ?? 0]);
    });
  }

  documentsWith(term: string): number {
    this.#checkTerms();
    return memo(this.#loaded.termCounts, term, () => filesWithTerm(this.#tables, term));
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
    this.prefetch([], paths);
    const gone = paths.flatMap((path): [number, Entry][] => {
      const [n, record] = [this.#numberOf(path), this.get(path)];
      return n !== undefined && record ? [[n, { record, body: this.body(path) }]] : [];
    });
    const fresh = [...changes.values()].filter((entry) => entry !== null);
    const totals = replaceRows(this.#tables, gone, fresh, this.summary ?? NO_TOTALS);
    flushTerms(this.#tables, totals);
    const checksum = checksumOfTerms(this.#tables, totals);
    this.#tables.run("REPLACE INTO summary VALUES (1, ?)", sealed(1, { ...summary, ...totals, checksum }));
    this.#forget();
  }

  close(): void {
    this.#tables.close();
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
    if (summary.checksum !== checksumOfTerms(this.#tables, summary))
      throw this.#tables.damaged("its lists of words have changed");
    this.#loaded.areTermsChecked = true;
  }

  #begin(statements: string): void {
    this.#tables.exec(statements);
    this.#forget();
  }

  #forget(): void {
    this.#loaded = new Loaded();
    this.#keyLists = new KeyLists(this.#tables);
    this.summary = readRows<Summary>(this.#tables, "summary", [1])[0]?.[2];
  }

  #everyNumber(): number[] {
    const numbers = this.#tables.list<number>("SELECT group_concat(n) FROM files");
    if (numbers.length !== (this.summary?.files ?? 0)) throw this.#tables.damaged("a row of files is missing");
    return numbers;
  }

  #number(paths: readonly string[]): void {
    const { numbers } = this.#loaded;
    const wanted = paths.filter((path) => !numbers.has(path));
    const lists = this.#keyLists.lookUp(wanted.map(pathKey));
    for (const [at, path] of wanted.entries()) numbers.set(path, lists[at]?.[0]);
    this.#records(lists.flat());
  }

  #numberOf(path: string): number | undefined {
    if (!this.#loaded.numbers.has(path)) this.#number([path]);
    return this.#loaded.numbers.get(path);
  }

  #records(wanted: readonly number[]): FileRecord[] {
    const { records, numbers } = this.#loaded;
    const missing = wanted.filter((n) => !records.has(n));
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
