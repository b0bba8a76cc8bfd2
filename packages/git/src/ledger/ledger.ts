import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, inert, redact } from "@fieldwork/core";
import type { Identity } from "../checkout/commit.ts";
import { isRegular, readEach, treeChanges } from "../objects.ts";
import { branchRef, makePrivate, privateRef, refsOf } from "../refs/private-refs.ts";
import type { Repository } from "../repository.ts";
import { importChain, swapBranch } from "../writer/importer.ts";
import { atEachWorkspacePath } from "./moved-workspace.ts";

export const LEDGER = "fieldwork/ledger";
const ATTEMPTS = 50;

/** Where the ledger is in this clone. It is a branch until it holds a record that must not leave with `git push --all`. */
export interface LedgerTips {
  ref: string;
  own?: string;
  /** A fresh clone has no ledger of its own yet, so the one that it was cloned with counts. */
  tip?: string;
  /** The refs that were asked for beside it. */
  others: Map<string, string>;
}

/** Once a clone has a ledger, other clones' records arrive only through `sync`, which checks them. */
export async function ledgerTips(repository: Repository, ...also: string[]): Promise<LedgerTips> {
  const refs = await repository.refs(...refsOf(LEDGER), `refs/remotes/*/${LEDGER}`, ...also);
  const ref = refs.has(privateRef(LEDGER)) ? privateRef(LEDGER) : branchRef(LEDGER);
  const own = refs.get(ref);
  const cloned = [...refs].flatMap(([name, id]) => (name.startsWith("refs/remotes/") ? id : []));
  const tip = own ?? refs.get(`refs/remotes/origin/${LEDGER}`) ?? (cloned.length === 1 ? cloned[0] : undefined);
  return {
    ref,
    own,
    tip,
    others: new Map([...refs].filter(([name]) => !name.endsWith(`/${LEDGER}`) || also.includes(name))),
  };
}

/** Moves the ledger if it is still as it was. Two processes that each begin it must not do so in different places. */
export function swapLedger(
  repository: Repository,
  { ref, own }: Pick<LedgerTips, "ref" | "own">,
  to: string,
): Promise<boolean> {
  return swapBranch(repository, ref, own, to, own ? undefined : refsOf(LEDGER).find((other) => other !== ref));
}

/** The last commits of this clone's ledger, and then of each remote's as git last saw it. */
export async function ledgerCopies(repository: Repository): Promise<string[]> {
  const refs = await repository.refs(
    ...refsOf(LEDGER),
    `refs/remotes/*/${LEDGER}`,
    `refs/fieldwork/fetched/*/${LEDGER}`,
  );
  return [...new Set([...refsOf(LEDGER).flatMap((ref) => refs.get(ref) ?? []), ...refs.values()])];
}

/**
 * Adds records to the ledger, beside whatever other processes are adding. A record can never be taken out, so none
 * holds a credential. Any record may reveal a private run, so while one exists every record counts as `private`.
 */
export async function appendToLedger(
  repository: Repository,
  author: Identity,
  message: string,
  files: [string, string][],
  privacy?: "private",
): Promise<void> {
  const commit = {
    author,
    message: inert(redact(message)),
    files: files.map(([path, text]): [string, string] => [path, redact(text)]),
  };
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { ref: current, own, tip, others } = await ledgerTips(repository, privateRef("fieldwork/run"));
    const ref = privacy || others.size > 0 ? privateRef(LEDGER) : current;
    // If another process is first to move it, the next attempt finds it moved.
    if (own && ref !== current) await makePrivate(repository, [LEDGER]).catch(() => undefined);
    if (await importChain(repository, tip, [commit], (id) => swapLedger(repository, { ref, own }, id))) return;
    await sleep(Math.random() * 10 * attempt);
  }
  throw new FieldworkError("CONFLICT", `Other commands kept adding to ${LEDGER} first.`, {
    hint: "Repeat this command.",
  });
}

export interface LedgerAddition {
  author: Identity;
  message: string;
  files: [string, string][];
}

/** Appends records unless an earlier attempt has already added them. */
export async function appendOnce(repository: Repository, { author, message, files }: LedgerAddition): Promise<void> {
  const present = await readEach(repository, files, ([path]) => `${LEDGER}:${repository.toGit(path)}`);
  if (present.includes(undefined)) await appendToLedger(repository, author, message, files);
}

/** The ledger's records under a folder, by path. */
export async function readLedger(repository: Repository, folder: string): Promise<Map<string, Buffer>> {
  const { tip } = await ledgerTips(repository);
  if (!tip) return new Map();
  const listed = await atEachWorkspacePath(repository, tip, (home) => treeChanges(home, undefined, tip, [folder]));
  const files = listed.flat().filter(({ after }) => isRegular(after));
  const contents = await readEach(repository, files, ({ after }) => after?.id);
  return new Map(files.map(({ path }, at) => [path, contents[at] ?? Buffer.alloc(0)]));
}
