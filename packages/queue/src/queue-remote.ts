import { asFieldworkError, FieldworkError, memo } from "@fieldwork/core";
import type { BranchTips, Remote, RemoteListing, Repository } from "@fieldwork/git";
import { LEDGER, ledgerTips } from "@fieldwork/git/ledger/ledger";
import { deletionsOf, moveRefs } from "@fieldwork/git/refs/refs";
import { RUN_ID, runBranch } from "@fieldwork/ledger/names";
import { withSharingLock } from "@fieldwork/ledger/sharing-lock";
import { sync } from "@fieldwork/sharing/sync";
import { type QueuedRun, readOrder } from "./order.ts";

/** A run's order, and each finished part by its number. */
export const queueBranch = (run: string, what: "order" | number): string => `fieldwork/queue/${run}/${what}`;

const QUEUE_BRANCH = new RegExp(`^fieldwork/queue/(${RUN_ID.source})/`);

/** The queued runs that have anything on the remote, each with those branches. */
export function queueBranchesByRun({ branches }: RemoteListing): Map<string, BranchTips> {
  const runs = new Map<string, BranchTips>();
  for (const [branch, id] of branches) {
    const run = QUEUE_BRANCH.exec(branch)?.[1];
    if (run) memo(runs, run, () => new Map()).set(branch, id);
  }
  return runs;
}

/** A run's own branch reaches the remote when it is closed, and never before. */
export const isOpen = ({ branches }: RemoteListing, run: string): boolean =>
  branches.has(queueBranch(run, "order")) && !branches.has(runBranch(run));

export const isWanted = (listing: RemoteListing, run: string, part: number): boolean =>
  isOpen(listing, run) && !listing.branches.has(queueBranch(run, part));

export const missingParts = (listing: RemoteListing, { order, record }: QueuedRun): number[] =>
  order.parts.map((_, at) => at + 1).filter((part) => isWanted(listing, record.run, part));

/**
 * The remote as the record of what is queued and what is done. Each branch here is only ever created, and git lets one
 * creation win. That, and no lock in Redis, is what keeps a part from counting twice.
 */
export class QueueRemote {
  constructor(
    readonly repository: Repository,
    readonly remote: Remote,
    private readonly transcripts?: boolean,
  ) {}

  /** Fetches those of these branches that the listing has. */
  fetch({ branches }: RemoteListing, wanted: readonly string[]): Promise<BranchTips> {
    const listed = new Map([...branches].filter(([branch]) => wanted.includes(branch)));
    return withSharingLock(this.repository, () => this.remote.take(listed));
  }

  /**
   * Runs `work`, and ignores its failure if the run has been closed meanwhile: closing deletes the queue branches,
   * which fails a fetch of them.
   */
  async whileOpen<T>(run: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (isOpen(await this.remote.list(), run)) throw error;
      return undefined;
    }
  }

  /** Undefined unless the run is open, and of this workspace. */
  async readOrder(listing: RemoteListing, run: string): Promise<QueuedRun | undefined> {
    if (!isOpen(listing, run)) return undefined;
    const branch = queueBranch(run, "order");
    const tip = (await this.whileOpen(run, () => this.fetch(listing, [branch])))?.get(branch);
    if (!tip) return undefined;
    return readOrder(this.repository, run, tip).catch((cause) => {
      const { code, message } = asFieldworkError(cause);
      const hint = `It may be another version's. To withdraw it: git push ${this.remote.name} --delete ${branch}`;
      throw code === "VALIDATION_ERROR" ? new FieldworkError(code, message, { hint, cause }) : cause;
    });
  }

  /** Creates branches on the remote. False if somebody else had created one of them. */
  async create(branches: BranchTips): Promise<boolean> {
    const rejections = await withSharingLock(this.repository, () => this.remote.push(branches));
    if (rejections.length === 0) return true;
    // Git reports a lost race and a stuck lock in the same words, so only a new listing tells them apart.
    const { branches: now } = await this.remote.list();
    const refused = rejections.find(({ branch }) => !now.has(branch));
    if (!refused) return false;
    throw new FieldworkError("GIT_FAILED", `${this.remote.name} did not take ${refused.branch}: ${refused.reason}`);
  }

  /** Deletes the queue branches of a closed run. A remote that forbids it keeps them, and they mean nothing. */
  async clear(branches: Iterable<string>): Promise<void> {
    const deletions = new Map([...branches].map((branch) => [branch, ""]));
    await withSharingLock(this.repository, () => this.remote.push(deletions)).catch(() => undefined);
  }

  /** Drops this clone's notes of where the remote had the branches below these folders, and any `more` refs. */
  forget(folders: readonly string[], more: readonly string[] = []): Promise<void> {
    const { repository, remote } = this;
    const places = [remote.fetched, remote.synced, `refs/remotes/${remote.name}`];
    return withSharingLock(repository, async () => {
      const refs = await repository.refs(
        ...places.flatMap((place) => folders.map((each) => `${place}/${each}`)),
        ...more,
      );
      await moveRefs(repository, deletionsOf(refs));
    });
  }

  /** Unites the ledger with the remote's, which is how stop-lines and verdicts get from one machine to the next. */
  async shareLedger({ branches }: RemoteListing): Promise<void> {
    if ((await ledgerTips(this.repository)).own === branches.get(LEDGER)) return;
    await sync(this, this.remote.name, { only: [], transcripts: this.transcripts }).catch((cause) => {
      const { code, message, context } = asFieldworkError(cause);
      if (!context.details?.rewrites) throw cause;
      // `sync --accept-rewrite` in the operator's checkout would not reach this clone.
      const remedy = `If that was meant, stop the worker, delete ${this.repository.top} and start it again.`;
      throw new FieldworkError(code, `${message} ${remedy}`, { cause });
    });
  }
}
