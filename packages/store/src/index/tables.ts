import { memo } from "@fieldwork/core/memo";
import Database from "libsql";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS summary (json TEXT);
  CREATE TABLE IF NOT EXISTS files (n INTEGER PRIMARY KEY, path TEXT UNIQUE, record TEXT);
  CREATE TABLE IF NOT EXISTS bodies (n INTEGER PRIMARY KEY, body TEXT);
  CREATE TABLE IF NOT EXISTS keys (key TEXT, n INTEGER, PRIMARY KEY (key, n)) WITHOUT ROWID;
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(text, content='', tokenize="ascii tokenchars '+#'");
  INSERT INTO terms (terms, rank) VALUES ('hashsize', 16000000);`;

/** How many rows are asked for at once. */
export const BATCH = 500;

type Parameter = string | number;

/** The index's file. Rows are read as JSON, many at a time, because a call into libsql costs far more than a row does. */
export class Tables {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(file: string) {
    this.#database = new Database(file);
    this.exec("PRAGMA busy_timeout = 600000; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000");
    if (this.value("SELECT count(*) FROM sqlite_schema WHERE name = 'terms'") === 0)
      this.exec(`PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
  }

  get inTransaction(): boolean {
    return this.#database.inTransaction;
  }

  exec(statements: string): void {
    this.#database.exec(statements);
  }

  run(sql: string, ...parameters: Parameter[]): void {
    memo(this.#statements, sql, () => this.#database.prepare(sql)).run(parameters);
  }

  value(sql: string, ...parameters: Parameter[]): unknown {
    const statement = memo(this.#statements, sql, () => this.#database.prepare(sql).raw());
    return (statement.get(parameters) as unknown[])[0];
  }

  /** The query gives one text of JSON values with commas between them. */
  list<T>(sql: string, ...parameters: Parameter[]): T[] {
    return JSON.parse(`[${this.value(sql, ...parameters) ?? ""}]`);
  }

  close(): void {
    if (this.inTransaction) this.exec("ROLLBACK");
    this.#database.close();
  }
}
