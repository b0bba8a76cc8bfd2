import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core";
import { type BranchTips, isFieldworkBranch, type PushRejection, Remote, type Repository } from "@fieldwork/git";
import { LEDGER, ledgerTips } from "@fieldwork/git/ledger/ledger";
import { applyUnion, planUnion } from "@fieldwork/git/ledger/union";
import { checkedOutBranches, moveRefs, refsUnder } from "@fieldwork/git/refs/refs";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import { dispatchBranch, RUN_ID, runBranch } from "@fieldwork/ledger/names";
import { updateRunVisibility } from "@fieldwork/ledger/privacy";
import { withSharingLock } from "@fieldwork/ledger/sharing-lock";
import { isBareCopy } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type HeldBranch, planExchange } from "./exchange.ts";
import { outgoingLedger } from "./outgoing-ledger.ts";
import { acceptRewrites, findRewrites, rewriteError } from "./rewritten-history.ts";
import { fileWaitingRecords, ROUNDS } from "./run-records.ts";

export interface SyncOptions {
  /** Runs to push although they would be held back. */
  include?: string[];
  acceptRewrite?: boolean;
  /** Also pushes what agents said to each other, and their memories of it. */
  transcripts?: boolean;
  /** Exchanges the ledger and these runs, and no other. */
  only?: readonly string[];
}

export interface Synced {
  remote: string;
  /** Run and dispatch branches. */
  pulled: string[];
  pushed: string[];
  /** Numbers of records. */
  ledger: { pulled: number; pushed: number };
  /** How many of the agents' messages stayed in this clone. */
  unshared_messages?: number;
  /** How many other records did, since they tell of work that the remote does not have. */
  unshared_records?: number;
  held: HeldBranch[];
  /** The user's own commits that went up because an included run starts from them. */
  published: string[];
}

/** Exchanges run branches and the ledger with a remote. Whoever loses a race to push fetches and goes again. */
export async function sync(
  { repository }: Pick<Workspace, "repository">,
  name: string | undefined,
  options: SyncOptions,
): Promise<Synced> {
  const remote = await Remote.choose(repository, name);
  const included = await Promise.all((options.include ?? []).map((typed) => requireTarget(repository, typed)));
  const consented = new Set(included.map(({ record }) => record.run));
  const ledger = { pulled: 0, pushed: 0 };
  const result: Synced = { remote: remote.name, pulled: [], pushed: [], ledger, held: [], published: [] };
  return withSharingLock(repository, async () => {
    await fileWaitingRecords(repository);
    for (let round = 1; ; round++) {
      const theirs = await fetchChecked(
        repository,
        remote,
        options.acceptRewrite === true && round === 1,
        options.only,
      );
      const rejections = await exchange(repository, remote, theirs, { ...options, consented }, result);
      const refused = rejections.find(({ raced }) => !raced || round === ROUNDS);
      if (refused)
        throw new FieldworkError("GIT_FAILED", `${remote.name} did not take ${refused.branch}: ${refused.reason}`, {
          hint: "Nothing here was lost. Mend the cause, then sync again.",
          details: { ...result },
        });
      if (rejections.length === 0) return updateRunVisibility(repository).then(() => result);
      await sleep(Math.random() * 100 * round);
    }
  });
}

async function fetchChecked(
  repository: Repository,
  remote: Remote,
  acceptRewrite: boolean,
  only: SyncOptions["only"],
): Promise<BranchTips> {
  const [listing, synced] = await Promise.all([remote.list(), refsUnder(repository, remote.synced)]);
  const trunks = [...new Set([...synced.keys(), listing.trunk ?? []].flat())].filter(
    (branch) => !isFieldworkBranch(branch),
  );
  const isWanted = ([branch]: [string, string]): boolean =>
    [LEDGER, ...trunks].includes(branch) ||
    (only ?? []).some((run) => branch === runBranch(run) || branch.startsWith(dispatchBranch(run)));
  const theirs = await (only
    ? remote.take(new Map([...listing.branches].filter(isWanted)))
    : remote.fetch(listing, trunks));
  const rewrites = await findRewrites(repository, remote, theirs, trunks);
  if (rewrites.length === 0) return theirs;
  if (!acceptRewrite) throw rewriteError(remote, rewrites);
  await acceptRewrites(repository, remote, rewrites);
  return theirs;
}

/** One round. It adds what it did to `result`, and returns what must be tried again. */
async function exchange(
  repository: Repository,
  remote: Remote,
  theirs: BranchTips,
  { consented, transcripts, only }: SyncOptions & { consented: ReadonlySet<string> },
  result: Synced,
): Promise<PushRejection[]> {
  const { ref, own } = await ledgerTips(repository);
  const union = await planUnion(repository, own, theirs.get(LEDGER), remote.name);
  const { pull, push, held, agreed, publishes } = await planExchange(repository, remote, theirs, consented, only);

  let sharing = 0;
  if (union.step !== "nothing" && (await checkedOutBranches(repository)).has(LEDGER)) {
    const hint = "Switch that worktree to another branch, then sync again.";
    held.push({ branch: LEDGER, reason: "checked-out", message: `is checked out, and ${remote.name} is ahead`, hint });
  } else if (union.mine || union.theirs) {
    const tip = await applyUnion(repository, ref, union);
    if (!tip) return [{ branch: LEDGER, reason: "it kept changing in this clone", raced: true }];
    result.ledger.pulled += union.incoming.filter(([path]) => !isBareCopy(path)).length;
    if (union.theirs) agreed.set(LEDGER, union.theirs);
    const synced = await refsUnder(repository, remote.synced);
    const names = [push, remote.listed, synced].flatMap((branches) => [...branches.keys()]);
    const published = new Set(names.map((branch) => RUN_ID.exec(branch)?.[0]));
    const isPublished = (run: string): boolean => published.has(run);
    const shared = await outgoingLedger(repository, tip, union.theirs, {
      transcripts,
      isPublished,
      known: remote.listed,
    });
    if (shared.tip && shared.tip !== union.theirs) push.set(LEDGER, shared.tip);
    sharing = shared.records;
    result.unshared_records = shared.withheld || undefined;
    result.unshared_messages = shared.messages || undefined;
  }
  await moveRefs(repository, pull);
  await remote.remember(new Map([...agreed, ...[...theirs].filter(([branch]) => !isFieldworkBranch(branch))]));
  const rejections = await remote.push(push);

  for (const { branch } of rejections) push.delete(branch);
  if (push.delete(LEDGER)) result.ledger.pushed += sharing;
  result.pulled.push(...pull.map(({ branch }) => branch));
  result.pushed.push(...push.keys());
  if (push.size > 0) result.published.push(...publishes);
  result.held = held;
  return rejections;
}
