import { createHash } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import * as z from "zod";

/** Short, because waiting blocks the event loop and a lost write costs only a recomputation. */
const BUSY_TIMEOUT_MS = 500;
/** After a failure the cache is skipped this long, so that a locked file does not cost a timeout for every answer. */
const COOLDOWN_MS = 5000;
const DAMAGED = /not a database|malformed|no such (table|column)|has no column/i;

const row = z.object({ value: z.instanceof(Uint8Array), checksum: z.string() });

interface Connection {
  database: Database.Database;
  select: Database.Statement;
  insert: Database.Statement;
}

export function contentKey(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url");
}

/** SQLite notices damage to its own structure, but not to the bytes of a value. */
function checksumOf(key: string, value: Uint8Array): string {
  return createHash("sha256").update(key).update(value).digest("base64url").slice(0, 11);
}

/** Stores numbers or text by key, shared between processes. It never throws: any failure is a cache miss. */
export class ModelCache {
  private connection: Connection | undefined;
  private restingUntil = 0;
  private rebuilt = false;

  constructor(readonly file: string) {}

  get(key: string): Float32Array | undefined {
    const bytes = this.read(key);
    return bytes && new Float32Array(Uint8Array.from(bytes).buffer);
  }

  set(key: string, numbers: Float32Array): void {
    this.write(key, Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength));
  }

  getText(key: string): string | undefined {
    const bytes = this.read(key);
    return bytes && Buffer.from(bytes).toString();
  }

  setText(key: string, text: string): void {
    this.write(key, Buffer.from(text));
  }

  close(): void {
    this.restingUntil = Number.POSITIVE_INFINITY;
    this.disconnect();
  }

  private read(key: string): Uint8Array | undefined {
    const { data } = row.safeParse(this.attempt(({ select }) => select.get([key])));
    return data && data.checksum === checksumOf(key, data.value) ? data.value : undefined;
  }

  private write(key: string, value: Buffer): void {
    this.attempt(({ insert }) => insert.run([key, value, checksumOf(key, value)]));
  }

  private disconnect(): void {
    this.connection?.database.close();
    this.connection = undefined;
  }

  private attempt(use: (connection: Connection) => unknown): unknown {
    if (performance.now() < this.restingUntil) return undefined;
    try {
      this.connection ??= this.connect();
      return use(this.connection);
    } catch (error) {
      this.disconnect();
      if (!this.rebuilt && DAMAGED.test(String(error)) && this.discard()) {
        this.rebuilt = true;
        return this.attempt(use);
      }
      this.restingUntil = performance.now() + COOLDOWN_MS;
      return undefined;
    }
  }

  private connect(): Connection {
    mkdirSync(dirname(this.file), { recursive: true });
    const database = new Database(this.file);
    try {
      database.exec(`
        PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS};
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value BLOB NOT NULL, checksum TEXT NOT NULL);
      `);
      return {
        database,
        select: database.prepare("SELECT value, checksum FROM answers WHERE key = ?"),
        insert: database.prepare("INSERT OR REPLACE INTO answers (key, value, checksum) VALUES (?, ?, ?)"),
      };
    } catch (error) {
      database.close();
      throw error;
    }
  }

  private discard(): boolean {
    try {
      for (const suffix of ["-wal", "-shm", ""]) rmSync(this.file + suffix, { force: true });
      return true;
    } catch {
      return false;
    }
  }
}
