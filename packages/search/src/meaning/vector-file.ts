import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { type Entry, sha256, sumOf } from "@fieldwork/core";
import { type Repository, replaceFile } from "@fieldwork/git";
import type { State } from "@fieldwork/store/store";

/** Part of the file's name. Raise it whenever a note would get other passages or other vectors. */
const VERSION = 1;
/** A unit vector's numbers are nearly all under 0.3, so at this scale they fit in a byte. */
export const SCALE = 400;

export interface NoteVectors {
  print: number;
  /** The length of the sum of its passages' vectors, from which the cosine of the whole note follows. */
  sumLength: number;
  /** Its passages' vectors, end to end. */
  numbers: Int8Array;
}

export interface Vectors {
  /** The state that they are complete for. Absent until they have been so once. */
  stamp?: string;
  /** Why the last attempt to make them failed, and when. */
  failure?: { reason: string; at: number };
  /** By path. */
  notes: Map<string, NoteVectors>;
}

type Header = Omit<Vectors, "notes"> & { notes: [path: string, print: number, sumLength: number, bytes: number][] };

export const vectorFile = ({ localDir, prefix }: Repository): string =>
  join(localDir, `search-v${VERSION}-${encodeURIComponent(prefix)}.vectors`);

/** A checksum of all that a note's passages depend on. */
export const printOf = ({ record, body: { text = "", title } }: Entry): number =>
  crc32(text, crc32(JSON.stringify([record.chunk?.name, title])));

/** The working tree, whose notes are the ones that get vectors. */
export type Working = Pick<State, "head" | "layout" | "records">;

export function stampOf({ head, layout, records }: Working): string {
  const edits = [...records.changed].map(([path, entry]) => `${path} ${entry && printOf(entry)}`).sort();
  return sha256(JSON.stringify([head, layout.key, edits]));
}

export function packed(print: number, vectors: readonly Float32Array[]): NoteVectors {
  const numbers = Int8Array.from(
    vectors.flatMap((vector) => [...vector]),
    (value) => Math.max(-127, Math.min(127, Math.round(value * SCALE))),
  );
  return { print, sumLength: Math.hypot(...sumOf(vectors)), numbers };
}

/** The file holds a checksum, a line of JSON and then the vectors. A missing or damaged one reads as empty. */
export function readVectors(repository: Repository): Vectors {
  let bytes: Buffer;
  try {
    bytes = readFileSync(vectorFile(repository));
    if (bytes.readUInt32LE() !== crc32(bytes.subarray(4))) return { notes: new Map() };
  } catch {
    return { notes: new Map() };
  }
  let end = bytes.indexOf("\n", 4) + 1;
  const header: Header = JSON.parse(bytes.toString("utf8", 4, end));
  const notes = header.notes.map(([path, print, sumLength, length]): [string, NoteVectors] => {
    end += length;
    return [path, { print, sumLength, numbers: new Int8Array(bytes.buffer, bytes.byteOffset + end - length, length) }];
  });
  return { ...header, notes: new Map(notes) };
}

export function writeVectors(repository: Repository, { notes, ...rest }: Vectors): void {
  const header: Header = {
    ...rest,
    notes: [...notes].map(([path, { print, sumLength, numbers }]) => [
      path,
      print,
      Number(sumLength.toFixed(3)),
      numbers.length,
    ]),
  };
  const parts = [...notes.values()].map(({ numbers }) =>
    Buffer.from(numbers.buffer, numbers.byteOffset, numbers.length),
  );
  const bytes = Buffer.concat([Buffer.from(`    ${JSON.stringify(header)}\n`), ...parts]);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)));
  replaceFile(vectorFile(repository), bytes);
}
