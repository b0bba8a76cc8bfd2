import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  type Blob,
  isRegular,
  namesIn,
  type Repository,
  randomName,
  readEach,
  readLog,
  replaceFile,
  type TreeChange,
  textIn,
  treeChanges,
} from "@fieldwork/git";
import type { Identity } from "@fieldwork/git/checkout/commit";
import { appendToLedger, LEDGER, ledgerTips } from "@fieldwork/git/ledger/ledger";
import { atEachWorkspacePath } from "@fieldwork/git/ledger/moved-workspace";
import { TRIPWIRES } from "@fieldwork/ledger/names";
import { isHidden } from "@fieldwork/store/layout";
import type { Evidence, EvidencePart } from "@fieldwork/tripwires/evidence";
import type { TripRecord } from "@fieldwork/tripwires/records";
import { TripRegistry } from "@fieldwork/tripwires/trip-registry";

/** Remembers the ledger as it was after the last record about trips, so that resetting or deleting its branch erases nothing. */
const witnessOf = ({ prefix }: Repository): string =>
  `refs/fieldwork/witness/ledger${prefix && `-${Buffer.from(prefix).toString("hex")}`}`;

/** Records that the ledger could not take. They count meanwhile, and go in with the next. */
const pendingFolder = ({ sharedDir, prefix }: Repository): string =>
  join(sharedDir, `pending-trips-${encodeURIComponent(prefix)}`);

export interface TripLedger {
  registry: TripRegistry;
  /** Each record's file as it was first written. */
  files: Map<string, string>;
  /** What the ledger shows about itself. */
  evidence: Evidence;
  /** The records that its tip has lost or changed, or has never had. */
  owed: [string, string][];
}

/** The clone's id is kept outside our folder, because people delete that folder to reset the index. */
export const cloneIdFile = ({ commonDir }: Repository): string => join(commonDir, "fieldwork-clone");

/** A clone gets its id with its first trip. */
export function cloneId(repository: Repository, create?: "create"): string {
  const file = cloneIdFile(repository);
  if (create && !textIn(file)) replaceFile(file, `clone-${randomName(10)}`);
  return textIn(file);
}

function pendingIn(repository: Repository): [string, string][] {
  const folder = pendingFolder(repository);
  const names = namesIn(folder).filter((name) => !isHidden(name));
  return names.map((name) => [decodeURIComponent(name), readFileSync(join(folder, name), "utf8")]);
}

/** Every change of a record under one of the workspace's paths, oldest first, and the records that the tip has there. */
async function changesUnder(
  home: Repository,
  tips: (string | undefined)[],
): Promise<{ past: TreeChange[]; present: TreeChange[] }> {
  const [tip] = tips;
  const known = tips.flatMap((id) => id ?? []);
  const selection = ["--full-history", "--topo-order", "--reverse", ...known, "--", ...home.pathspecs([TRIPWIRES])];
  const [log, present] = await Promise.all([
    readLog(home, selection),
    tip ? treeChanges(home, undefined, tip, [TRIPWIRES]) : [],
  ]);
  return { past: log.flatMap(({ changes }) => changes), present };
}

/** It goes by the ledger's history, not by its tip, so a record that was edited or deleted still counts as written. */
export async function readTripLedger(repository: Repository): Promise<TripLedger> {
  const { tip, others } = await ledgerTips(repository, witnessOf(repository));
  const witness = others.get(witnessOf(repository));
  const latest = tip ?? witness;
  const homes = latest
    ? await atEachWorkspacePath(repository, latest, (home) => changesUnder(home, [tip, witness]))
    : [];
  const present = homes.flatMap((home) => home.present);
  const first = new Map<string, Blob>();
  for (const { path, after } of [...homes.flatMap(({ past }) => past), ...present])
    if (isRegular(after) && !first.has(path)) first.set(path, after);
  const contents = await readEach(repository, [...first.values()], ({ id }) => id);
  const written = new Map([...first.keys()].map((path, at) => [path, contents[at]?.toString() ?? ""]));
  const now = new Map(present.map(({ path, after }) => [path, after?.id]));
  const tampered = [...first].flatMap(([file, { id }]): EvidencePart<"tampered"> => {
    return now.get(file) === id ? [] : [{ file, fate: now.has(file) ? "changed" : "removed", where: "the ledger" }];
  });
  const pending = pendingIn(repository);
  const files = new Map([...pending, ...written]);
  const { records, states }: { records: TripRecord[]; states: EvidencePart<"states"> } =
    files.size > 0 ? (await import("@fieldwork/ledger/record-format")).readRecords(files) : { records: [], states: [] };
  const registry = new TripRegistry(records, cloneId(repository));
  const lost = tampered.map(({ file }): [string, string] => [file, written.get(file) ?? ""]);
  return {
    registry,
    files,
    evidence: { tampered, states, lives: registry.lives },
    owed: [...pending, ...lost],
  };
}

export async function readTripRegistry(repository: Repository): Promise<TripRegistry> {
  return (await readTripLedger(repository)).registry;
}

/** Adds records, and with them whatever the ledger owes. If that fails they are kept in the git directory, and it throws. */
export async function appendRecords(
  repository: Repository,
  { owed }: Pick<TripLedger, "owed">,
  author: Identity,
  message: string,
  files: [string, string][],
  privacy?: "private",
): Promise<void> {
  const folder = pendingFolder(repository);
  try {
    await appendToLedger(
      repository,
      author,
      `${message}\n`,
      [...owed, ...files],
      owed.length > 0 ? "private" : privacy,
    );
    await repository.git.run(["update-ref", witnessOf(repository), LEDGER], { detached: true });
  } catch (error) {
    for (const [path, text] of files) replaceFile(join(folder, encodeURIComponent(path)), text, { flush: true });
    throw error;
  }
  for (const [path] of owed) rmSync(join(folder, encodeURIComponent(path)), { force: true });
}
