import { existsSync } from "node:fs";
import { messageOf } from "@fieldwork/core/errors";
import Database from "libsql";
import { showsDamage } from "./damage.ts";

/** What SQLite finds wrong in an index file. Unlike opening the index, this discards nothing. */
export function damageIn(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  const database = new Database(file);
  try {
    database.exec("PRAGMA busy_timeout = 10000");
    const [verdict] = database.prepare("PRAGMA integrity_check(1)").raw().all().flat();
    return verdict === "ok" ? undefined : String(verdict).replace(/\s+/g, " ");
  } catch (error) {
    if (showsDamage(error)) return messageOf(error);
    throw error;
  } finally {
    database.close();
  }
}
