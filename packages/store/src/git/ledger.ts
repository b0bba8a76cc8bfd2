import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core/errors";
import { redact } from "@fieldwork/core/secrets";
import type { Identity } from "./commit.ts";
import { importChain, swapBranch } from "./importer.ts";
import { inEachHome } from "./ledger-homes.ts";
import { isRegular, readObjects, treeChanges } from "./objects.ts";
import type { Repository } from "./repository.ts";

export const LEDGER = "fieldwork/ledger";
const ATTEMPTS = 50;

/**
 * The ledger's last commit. A fresh clone has no branch of its own yet, so the one that it was cloned with counts.
 * Once it has one, other clones' records arrive only through `sync`, which checks them. `also` is one more ref to read.
 */
export async function ledgerTips(
  repository: Repository,
  also = "",
): Promise<{ own?: string; tip?: string; other?: string }> {
  const refs = await repository.refs(`refs/heads/${LEDGER}`, `refs/remotes/*/${LEDGER}`, ...(also ? [also] : []));
  const other = refs.get(also);
  refs.delete(also);
  const own = refs.get(`refs/heads/${LEDGER}`);
  const [only] = refs.size === 1 ? refs.values() : [];
  return { own, tip: own ?? refs.get(`refs/remotes/origin/${LEDGER}`) ?? only, other };
}

/** The last commits of this clone's ledger, and then of each remote's as git last saw it. */
export async function ledgerCopies(repository: Repository): Promise<string[]> {
  const own = `refs/heads/${LEDGER}`;
  const refs = await repository.refs(own, `refs/remotes/*/${LEDGER}`, `refs/fieldwork/fetched/*/${LEDGER}`);
  return [...new Set([refs.get(own) ?? [], ...refs.values()].flat())];
}

/** Adds records to the ledger, beside whatever other processes are adding. A record can never be taken out, so none holds a credential. */
export async function appendToLedger(
  repository: Repository,
  author: Identity,
  message: string,
  files: [string, string][],
): Promise<void> {
  const commit = {
    author,
    message: redact(message),
    files: files.map(([path, text]): [string, string] => [path, redact(text)]),
  };
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { own, tip } = await ledgerTips(repository);
    if (await importChain(repository, tip, [commit], (id) => swapBranch(repository, LEDGER, own, id))) return;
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

/** The same for records that an earlier attempt may have added already. */
export async function appendOnce(repository: Repository, { author, message, files }: LedgerAddition): Promise<void> {
  const present = await readObjects(
    repository,
    files.map(([path]) => `refs/heads/${LEDGER}:${repository.toGit(path)}`),
  );
  if (present.includes(undefined)) await appendToLedger(repository, author, message, files);
}

/** The ledger's records under a folder, by path. */
export async function readLedger(repository: Repository, folder: string): Promise<Map<string, Buffer>> {
  const { tip } = await ledgerTips(repository);
  if (!tip) return new Map();
  const listed = await inEachHome(repository, tip, (home) => treeChanges(home, undefined, tip, [folder]));
  const files = listed.flat().filter(({ after }) => isRegular(after));
  const contents = await readObjects(
    repository,
    files.map(({ after }) => after?.id ?? ""),
  );
  return new Map(files.map(({ path }, at) => [path, contents[at] ?? Buffer.alloc(0)]));
}
