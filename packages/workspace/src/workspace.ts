import { existsSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { asFieldworkError, FieldworkError } from "@fieldwork/core";
import { Repository, replaceFile, tryLock, withLock } from "@fieldwork/git";
import { Journal } from "@fieldwork/git/writer/journal";
import { IndexDamage } from "@fieldwork/store/index/damage";
import { noWorkspace, type State, Store } from "@fieldwork/store/store";

/** An open workspace, and the folder that the person is in. */
export interface Workspace {
  store: Store;
  repository: Repository;
  cwd: string;
}

/**
 * Opens the workspace at or above `cwd`, or else the repository's prose, for one piece of work, after finishing what a
 * dead process left undone.
 */
export async function inWorkspace<T>(cwd: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const repository = await Repository.find(cwd);
  return open(repository, cwd, work).catch((error) => explainFullDisk(repository, error));
}

/** Like `inWorkspace`, under the lock for work that changes the checkout or the current branch. */
export async function inAnyCheckout<T>(cwd: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const repository = await Repository.find(cwd);
  return withCheckoutLock(repository, () => open(repository, cwd, work)).catch((error) =>
    explainFullDisk(repository, error),
  );
}

/** Like `inAnyCheckout`, for work that writes Fieldwork's own files, and so needs a `fieldwork.yaml`. */
export function inCheckout<T>(cwd: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  return inAnyCheckout(cwd, async (workspace) => work(requireWorkspace(workspace)));
}

export function requireWorkspace(workspace: Workspace): Workspace {
  if (workspace.store.layout.isBare) throw noWorkspace();
  return workspace;
}

const checkoutLock = ({ localDir }: Repository): string => resolve(localDir, "checkout.owner");

export function withCheckoutLock<T>(repository: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(checkoutLock(repository), async () => {
    if (existsSync(repository.intentDir)) await (await import("./recovery.ts")).recoverCheckout(repository);
    return work();
  });
}

export async function recoverAbandoned(repository: Repository): Promise<void> {
  const lock = existsSync(repository.intentDir) ? tryLock(checkoutLock(repository)) : undefined;
  if (lock) await (await import("./recovery.ts")).tryRecoveringCheckout(repository, lock);
  const journals = Journal.abandoned(repository);
  if (journals.length > 0) await (await import("./recovery.ts")).recoverRuns(repository, journals);
}

/**
 * Earlier versions made every run a branch, so private ones are hidden once. In a clone that cannot be written, that is
 * tried again next time.
 */
async function hideOldRuns(repository: Repository): Promise<void> {
  const done = resolve(repository.sharedDir, "runs-sorted");
  if (existsSync(done)) return;
  const { updateRunVisibility } = await import("@fieldwork/ledger/privacy");
  await updateRunVisibility(repository)
    .then(() => replaceFile(done, ""))
    .catch(() => undefined);
}

async function open<T>(repository: Repository, cwd: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  await recoverAbandoned(repository);
  await hideOldRuns(repository);
  repository.hasWritten = false;
  const attempt = async (): Promise<T> => {
    const store = await Store.open(repository);
    try {
      return await work({ store, repository, cwd });
    } finally {
      store.close();
    }
  };
  // A damaged index has been discarded by now, and a second attempt builds it anew.
  return attempt().catch((error) =>
    error instanceof IndexDamage && !repository.hasWritten ? attempt() : Promise.reject(error),
  );
}

/** Git and SQLite report a full disk in many ways, some of them misleading, so the disk itself is checked. */
function explainFullDisk(repository: Repository, cause: unknown): never {
  const { code, message, context } = asFieldworkError(cause);
  if ((code !== "GIT_FAILED" && code !== "INTERNAL") || !repository.isDiskFull()) throw cause;
  throw new FieldworkError("GIT_FAILED", `The disk is full: ${message}`, {
    ...context,
    hint: "Free some space, then repeat this command. Every write that was acknowledged is kept.",
    cause,
  });
}

/** A path as the person typed it, made relative to the workspace. */
export function workspacePath({ repository, cwd }: Workspace, typed: string): string {
  return relative(repository.root, resolve(realpathSync(cwd), typed)).replaceAll(sep, "/") || ".";
}

/** The working tree, or else a run, a dispatch or any revision. */
export async function stateAt(workspace: Workspace, revision: string | undefined): Promise<State> {
  return revision === undefined
    ? workspace.store.working()
    : workspace.store.at(await commitNamed(workspace, revision));
}

export async function commitNamed({ repository }: Workspace, revision: string): Promise<string> {
  const commit =
    (await repository.commitOf(revision)) ??
    (await (await import("@fieldwork/ledger/find-runs")).findTarget(repository, revision))?.tip;
  if (commit) return commit;
  throw new FieldworkError("NOT_FOUND", `"${revision}" is no run or git revision.`, {
    hint: "`fieldwork runs` lists the runs.",
  });
}
