import {
  closeSync,
  copyFileSync,
  existsSync,
  fdatasyncSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { namesIn } from "../disk.ts";
import { reached } from "../fault-points.ts";
import { type Lock, tryLock } from "../lock.ts";
import type { Repository } from "../repository.ts";
import type { JournalCommit } from "./commit-graph.ts";

export type JournalEntry =
  | { start: string; base: string; unlisted?: true }
  | { step: JournalCommit }
  | { forward: string; to: number }
  | { private: true }
  | { note: unknown };

export function journalFolder(repository: Repository): string {
  return join(repository.sharedDir, "journals", `workspace-${encodeURIComponent(repository.prefix)}`);
}

export const journalIdsIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => /^(.*)\.journal$/.exec(name)?.[1] ?? []);

const madeHere = (repository: Repository): string => join(repository.sharedDir, "made-here");

const RESERVE_BYTES = 256 * 1024;

/** On macOS, Node's fsync is F_FULLFSYNC, which also empties the drive's cache. Windows cannot sync a folder. */
function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(folder, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

const checksum = (json: string): string => crc32(json).toString(16).padStart(8, "0");

/** The whole entries at the start of these bytes, at `most` so many, and how many bytes they take. */
export function entriesIn(bytes: Buffer, most = Infinity): { entries: JournalEntry[]; length: number } {
  const entries: JournalEntry[] = [];
  let length = 0;
  for (let end = bytes.indexOf(10); end >= 0 && entries.length < most; end = bytes.indexOf(10, length)) {
    const json = bytes.toString("utf8", length + 9, end);
    if (bytes.toString("latin1", length, length + 8) !== checksum(json)) break;
    entries.push(JSON.parse(json));
    length = end + 1;
  }
  return { entries, length };
}

/**
 * A writer's write-ahead log, with one checksummed JSON line an entry. Its owner holds a lock that the system releases
 * when the owner dies, so a journal whose lock can be taken has been abandoned.
 */
export class Journal {
  #descriptor: number | undefined;
  #unsynced = "";
  /** The bytes that hold entries, and those that the file has, the rest being zeros. */
  #length = 0;
  #reserved = 0;

  private constructor(
    readonly id: string,
    private readonly file: string,
    private lock: Lock | undefined,
  ) {}

  static #take(folder: string, id: string): Journal | undefined {
    const lock = tryLock(join(folder, `${id}.owner`));
    return lock && new Journal(id, join(folder, `${id}.journal`), lock);
  }

  static create(repository: Repository, id: string): Journal {
    const folder = journalFolder(repository);
    repository.hasWritten = true;
    for (const each of [folder, madeHere(repository)]) mkdirSync(each, { recursive: true });
    writeFileSync(join(madeHere(repository), id), "");
    const journal = Journal.#take(folder, id);
    if (!journal) throw new Error(`The journal ${id} is already in use.`);
    journal.#descriptor = openSync(journal.file, "wx");
    // A synced file is still lost in a power cut unless its folder's entry is synced too.
    syncFolder(folder);
    reached("journal.created");
    return journal;
  }

  /** Whether this clone ever had the journal, and so made the run. */
  static wasMadeHere(repository: Repository, id: string): boolean {
    return existsSync(join(madeHere(repository), id));
  }

  /** Takes over the journals whose owners died. */
  static abandoned(repository: Repository): Journal[] {
    const folder = journalFolder(repository);
    return journalIdsIn(folder).flatMap((id) => {
      const journal = Journal.#take(folder, id);
      if (!journal || existsSync(journal.file)) return journal ?? [];
      journal.discard();
      return [];
    });
  }

  /** The whole entries. A torn tail was never acknowledged, and is cut off so that new entries can follow. */
  read(most?: number): JournalEntry[] {
    const { entries, length } = entriesIn(readFileSync(this.file), most);
    truncateSync(this.file, length);
    this.#length = length;
    return entries;
  }

  /** Cuts off all but the first entries, and keeps a copy of the whole for a person to read. */
  keepOnly(count: number): JournalEntry[] {
    copyFileSync(this.file, `${this.file}.uncut`);
    return this.read(count);
  }

  append(entry: JournalEntry): void {
    const json = JSON.stringify(entry);
    this.#unsynced += `${checksum(json)} ${json}\n`;
  }

  /** Returns once everything appended is on disk. */
  sync(): void {
    if (this.#unsynced === "") return;
    this.#descriptor ??= openSync(this.file, "r+");
    const entries = Buffer.from(this.#unsynced);
    // A sync that changes a file's size must also sync the file system's own records, so the file grows in steps.
    const fits = this.#length + entries.length <= this.#reserved;
    const bytes = fits ? entries : Buffer.concat([entries, Buffer.alloc(RESERVE_BYTES)]);
    this.#unsynced = "";
    try {
      for (let at = 0; at < bytes.length; )
        at += writeSync(this.#descriptor, bytes, at, bytes.length - at, this.#length + at);
      reached("journal.written");
      fdatasyncSync(this.#descriptor);
    } catch (error) {
      // These writes are about to be refused, so recovery must not find them.
      ftruncateSync(this.#descriptor, this.#length);
      throw error;
    }
    if (!fits) this.#reserved = this.#length + bytes.length;
    this.#length += entries.length;
    reached("journal.synced");
  }

  /** Lets go of the journal, which the next command will recover. */
  release(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.lock?.release();
    this.lock = undefined;
  }

  discard(): void {
    // Git syncs a ref's new file, but not the rename that puts it in place.
    syncFolder(dirname(this.file));
    rmSync(this.file, { force: true });
    this.release();
    rmSync(this.file.replace(/journal$/, "owner"), { force: true });
  }
}
