import { isUtf8 } from "node:buffer";
import { memo, notify } from "@fieldwork/core";
import { type Database, openDatabase, type SqlStatement } from "@fieldwork/git";
import { discardIndex, IndexDamage, showsDamage } from "./damage.ts";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS summary (n INTEGER PRIMARY KEY, json TEXT);
  CREATE TABLE IF NOT EXISTS files (n INTEGER PRIMARY KEY, path TEXT, json TEXT);
  CREATE TABLE IF NOT EXISTS bodies (n INTEGER PRIMARY KEY, json TEXT);
  CREATE TABLE IF NOT EXISTS keys (key TEXT, n INTEGER, PRIMARY KEY (key, n)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS key_tallies (name TEXT PRIMARY KEY, count INTEGER, sum INTEGER) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS term_tallies (name TEXT PRIMARY KEY, count INTEGER, sum INTEGER) WITHOUT ROWID;
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(text, content='', tokenize="ascii tokenchars '+#'");
  INSERT INTO terms (terms, rank) VALUES ('hashsize', 8000000);`;

/** How many rows are asked for at once. */
export const BATCH = 500;

type Parameter = string | number;

export type OnDamage = "discard" | "keep";

/** The index's file. Rows are read as JSON, many at a time, because a call into libsql costs far more than a row does. */
export class Tables {
  readonly #database: Database;
  readonly #statements = new Map<string, SqlStatement>();

  constructor(
    private readonly file: string,
    private onDamage: OnDamage,
  ) {
    this.#database = openDatabase(file);
    this.exec(
      "PRAGMA busy_timeout = 600000; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -12000; PRAGMA cell_size_check = ON",
    );
    if (this.value("SELECT count(*) FROM sqlite_schema WHERE name = 'terms'") === 0)
      this.exec(`PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
  }

  get inTransaction(): boolean {
    return this.#database.inTransaction;
  }

  exec(statements: string): void {
    this.#guarded(() => this.#database.exec(statements));
  }

  run(sql: string, ...parameters: Parameter[]): void {
    this.#guarded(() => memo(this.#statements, sql, () => this.#database.prepare(sql)).run(parameters));
  }

  value(sql: string, ...parameters: Parameter[]): unknown {
    return this.#guarded(() => {
      const statement = memo(this.#statements, sql, () => this.#database.prepare(sql).raw());
      return (statement.get(parameters) as unknown[])[0];
    });
  }

  /** The query gives one text of JSON values with commas between them. */
  list<T>(sql: string, ...parameters: Parameter[]): T[] {
    return this.parse(this.bytes(sql, ...parameters));
  }

  /** libsql aborts the process on a text that is not UTF-8, so it is asked for bytes. */
  bytes(sql: string, ...parameters: Parameter[]): Buffer {
    const bytes = this.value(`SELECT CAST((${sql}) AS BLOB)`, ...parameters);
    return Buffer.isBuffer(bytes) ? bytes : Buffer.alloc(0);
  }

  parse<T>(bytes: Buffer): T[] {
    if (!isUtf8(bytes)) throw this.damaged("a row is not text");
    return this.#guarded(() => JSON.parse(`[${bytes.toString()}]`));
  }

  /** Discards the file unless it is only being examined, and gives the error to throw. */
  damaged(cause: unknown): IndexDamage {
    if (this.onDamage === "discard") {
      discardIndex(this.file);
      // A file of that name may soon be another command's new index.
      this.onDamage = "keep";
      notify("The index was damaged, and is built again from git.");
    }
    return new IndexDamage(cause);
  }

  close(): void {
    if (this.inTransaction) this.exec("ROLLBACK");
    this.#database.close();
  }

  #guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw showsDamage(error) ? this.damaged(error) : error;
    }
  }
}
