import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../repository.ts";
import { entriesIn, type JournalEntry, journalFolder, journalIdsIn } from "./journal.ts";

const BLOCK_BYTES = 64 * 1024;

/** Reads what another process adds to its journal, which is sooner than its branches move. It never writes or locks. */
export class JournalTail {
  readonly #file: string;
  #offset = 0;

  constructor(repository: Repository, id: string) {
    this.#file = join(journalFolder(repository), `${id}.journal`);
  }

  static ids(repository: Repository): string[] {
    return journalIdsIn(journalFolder(repository));
  }

  /** The whole entries that are new since the last call. Undefined once the journal is gone. */
  read(): JournalEntry[] | undefined {
    let descriptor: number;
    try {
      descriptor = openSync(this.#file, "r");
    } catch (error) {
      if (existsSync(this.#file)) throw error;
      return undefined;
    }
    try {
      const blocks: Buffer[] = [];
      // The journal is padded with zero bytes, which JSON never holds.
      while (blocks.at(-1)?.at(-1) !== 0) {
        const block = Buffer.alloc(BLOCK_BYTES);
        readSync(descriptor, block, 0, BLOCK_BYTES, this.#offset + blocks.length * BLOCK_BYTES);
        blocks.push(block);
      }
      const { entries, length } = entriesIn(Buffer.concat(blocks));
      this.#offset += length;
      return entries;
    } finally {
      closeSync(descriptor);
    }
  }
}
