import { existsSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import { Remote, type Repository, replaceFile } from "@fieldwork/git";
import { shallowEnds } from "@fieldwork/git/history/commit-pages";
import { LEDGER, ledgerTips } from "@fieldwork/git/ledger/ledger";
import { applyUnion, planUnion } from "@fieldwork/git/ledger/union";
import { withSharingLock } from "./sharing-lock.ts";

const PATIENCE_MS = 15_000;

const askedFile = ({ sharedDir }: Repository): string => join(sharedDir, "ledger-asked");

/** The remote whose ledger this clone has never looked for, as one made with `--depth` or `--single-branch` has not. */
async function unaskedRemote(repository: Repository): Promise<string | undefined> {
  if (existsSync(askedFile(repository))) return undefined;
  const { stdout } = await repository.git.attempt(["config", "--get-regexp", String.raw`^remote\..*\.fetch$`]);
  const refspecs = [...stdout.matchAll(/^remote\.(\S+)\.fetch (.*)$/gm)];
  const name = (refspecs.find(([, remote]) => remote === "origin") ?? refspecs[0])?.[1];
  const takesAll = refspecs.some(([, remote, refspec]) => remote === name && refspec?.includes("refs/heads/*:"));
  // A CI job's checkout is set to take every branch, and has fetched the last commit of one.
  if (!name || (takesAll && shallowEnds(repository).size === 0)) return undefined;
  const seen = await repository.refs(`refs/remotes/${name}/${LEDGER}`, new Remote(repository, name).synced);
  return seen.size === 0 ? name : undefined;
}

const lacking = (remote: string): string =>
  `This clone lacks the record of what your team has rejected, if there is one. \`fieldwork sync ${remote}\` fetches it.`;

/** Fetches only the remote's ledger, and gives its tip. */
export async function fetchLedger(remote: Remote): Promise<string | undefined> {
  const listed = [...(await remote.list()).branches].filter(([branch]) => branch === LEDGER);
  return (await remote.take(new Map(listed))).get(LEDGER);
}

/** Warns that the ledger was never fetched, for a command that may not use the network to fetch it. */
export async function missingLedgerNotice(repository: Repository): Promise<string[]> {
  const name = await unaskedRemote(repository);
  return name ? [lacking(name)] : [];
}

/**
 * Fetches the ledger into a clone that was made without it, so that the team's rejections and stop-lines apply. It
 * sends nothing, and resolves to notices.
 */
export async function fetchFirstLedger(repository: Repository): Promise<string[]> {
  const name = await unaskedRemote(repository);
  if (!name) return [];
  const remote = new Remote(repository, name, PATIENCE_MS);
  try {
    return await withSharingLock(repository, async () => {
      const theirs = await fetchLedger(remote);
      for (let isUnited = !theirs; !isUnited; ) {
        const { ref, own } = await ledgerTips(repository);
        isUnited =
          (await applyUnion(repository, ref, await planUnion(repository, own, theirs, remote.name))) !== undefined;
      }
      replaceFile(askedFile(repository), "");
      return theirs ? [`Fetched the ledger from ${name}, since this clone was made without it.`] : [];
    });
  } catch (error) {
    if (!(error instanceof FieldworkError)) throw error;
    return [lacking(name)];
  }
}
