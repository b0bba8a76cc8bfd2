// The faults other than kills.
import { existsSync, readdirSync, readFileSync, rmSync, statfsSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Dice } from "./dice.ts";
import type { Site } from "./site.ts";

const JOURNALS = ".git/fieldwork/journals/workspace-";
const SECTOR = 512;

const filesIn = (site: Site, folder: string, pattern: RegExp): string[] =>
  (site.has(folder) ? readdirSync(site.path(folder)) : []).flatMap((name) =>
    pattern.test(name) ? site.path(`${folder}/${name}`) : [],
  );

/**
 * Leaves each journal as a power cut might: with the start of one more entry, or with noise. Only where the last entry
 * is known not to have been synced is that one torn too. Returns whether there was a journal.
 */
export function tearJournals(site: Site, dice: Dice, isUnsynced: boolean): boolean {
  const files = filesIn(site, JOURNALS, /\.journal$/);
  for (const file of files) {
    const bytes = readFileSync(file);
    const end = bytes.lastIndexOf("\n") + 1;
    const last = bytes.subarray(bytes.lastIndexOf("\n", Math.max(end - 2, 0)) + 1, end);
    const start = last.subarray(0, dice.below(Math.max(last.length - 1, 1)));
    const tail = dice.pick([
      start,
      Buffer.concat([start, Buffer.alloc(SECTOR), Buffer.from("}}\n")]),
      dice.bytes(1 + dice.below(2 * SECTOR)),
    ]);
    writeFileSync(file, Buffer.concat([bytes.subarray(0, isUnsynced ? end - last.length : end), tail]));
  }
  return files.length > 0;
}

/** Overwrites or cuts off a part of the index or of its log, and says which. */
export function damageIndex(site: Site, dice: Dice): string {
  const files = filesIn(site, ".git/fieldwork", /^index-.*\.sqlite(?:-wal)?$/).map((file) => ({
    file,
    bytes: readFileSync(file),
  }));
  const { file, bytes } = dice.pick(files.filter(({ bytes }) => bytes.length > 0));
  const at = dice.oneIn(10) ? 0 : SECTOR * dice.below(Math.ceil(bytes.length / SECTOR));
  const length = dice.pick([SECTOR, 8 * SECTOR, 64 * SECTOR]);
  const kind = dice.pick(["zeros", "noise", "noise", "cut"] as const);
  if (kind !== "cut") (kind === "noise" ? dice.bytes(length) : Buffer.alloc(length)).copy(bytes, at);
  writeFileSync(file, kind === "cut" ? bytes.subarray(0, at) : bytes);
  return `${kind} at ${at} for ${length} of ${bytes.length} in ${file.slice(site.dir.length + 1)}`;
}

export function age(file: string): void {
  const anHourAgo = new Date(Date.now() - 3_600_000);
  utimesSync(file, anHourAgo, anHourAgo);
}

/** Leaves what gits that died an hour ago would have. Returns the way to take away those that nothing needed gone. */
export function leaveLocks(site: Site): () => void {
  const runs = filesIn(site, JOURNALS, /\.journal$/).map((file) => /([^/]+)\.journal$/.exec(file)?.[1]);
  const ours = ["fieldwork/ledger", ...runs.map((run) => `fieldwork/run/${run}`)];
  const refs = site.has(".git/reftable")
    ? ["reftable/tables.list"]
    : [
        "HEAD",
        "ORIG_HEAD",
        "packed-refs",
        "refs/heads/main",
        ...ours.flatMap((name) => [`refs/heads/${name}`, `refs/${name}`]),
      ];
  const locks = ["index", ...refs].map((name) => `.git/${name}.lock`).filter((lock) => !site.has(lock));
  for (const lock of locks) {
    site.write(lock, "");
    age(site.path(lock));
  }
  return () => {
    for (const lock of locks) rmSync(site.path(lock), { force: true });
  };
}

const ballast = (site: Site): string => join(dirname(site.dir), "ballast");

/** The site must be on a small disk of its own. */
export function fillDisk(site: Site, room: number): void {
  const { bavail, blocks, bsize } = statfsSync(site.dir);
  if (blocks * bsize > 64 * 2 ** 20) throw new Error(`${site.dir} is not on a disk of the campaign's own.`);
  site.isFull = true;
  try {
    writeFileSync(ballast(site), Buffer.alloc(Math.max(bavail * bsize - room, 0)));
  } catch (error) {
    // The command may have taken some of the room meanwhile.
    if (!existsSync(ballast(site))) throw error;
  }
}

export function freeDisk(site: Site): void {
  if (site.isFull) rmSync(ballast(site));
  site.isFull = false;
}
