import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core";
import { errorCode } from "./disk.ts";
import { openDatabase } from "./sqlite.ts";

export interface Lock {
  release(): void;
}

/**
 * Takes a lock that the system releases when its holder dies, so that none is ever stale. Node has no `flock`;
 * an exclusive transaction on an empty SQLite file is the same thing on every platform.
 */
export function tryLock(file: string): Lock | undefined {
  const database = openDatabase(file);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    if (errorCode(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
  return { release: () => database.close() };
}

export function isHeld(file: string): boolean {
  const lock = tryLock(file);
  lock?.release();
  return !lock;
}

const PATIENCE_MS = 120_000;

export async function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(file), { recursive: true });
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(5 + Math.random() * 25)) {
    const lock = tryLock(file);
    if (!lock) continue;
    try {
      return await work();
    } finally {
      lock.release();
    }
  }
  throw new FieldworkError("CONFLICT", "Another Fieldwork command has been writing to this checkout for two minutes.", {
    hint: "Let it finish, or stop it, then repeat this command.",
  });
}
