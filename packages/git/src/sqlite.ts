import { createRequire } from "node:module";
import type Libsql from "libsql";

export type Database = Libsql.Database;
export type SqlStatement = Libsql.Statement;

let libsql: typeof Libsql | undefined;

/** libsql loads here and not at start-up, so that a command can set git to work first. It takes about as long as `git status`. */
export function openDatabase(file: string): Database {
  libsql ??= createRequire(import.meta.url)("libsql") as typeof Libsql;
  return new libsql(file);
}
