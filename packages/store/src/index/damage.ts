import { rmSync } from "node:fs";
import { FieldworkError, messageOf } from "@fieldwork/core";
import { errorCode } from "@fieldwork/git";

/** By the time that this is thrown the index has been discarded, so whoever opens it next builds it anew. */
export class IndexDamage extends FieldworkError {
  constructor(cause: unknown) {
    super("INTERNAL", `The index was damaged (${messageOf(cause)}), and has been discarded. Repeat this command.`, {
      cause,
    });
  }
}

/** Damage can show before any checksum is compared, as a broken rule of SQLite's or as a row that is no JSON. */
export function showsDamage(error: unknown): boolean {
  return error instanceof SyntaxError || /^SQLITE_(?:CORRUPT|NOTADB|CONSTRAINT|ERROR|TOOBIG)/.test(errorCode(error));
}

export function discardIndex(file: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
}
