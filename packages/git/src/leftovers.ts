import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isDraft } from "./checkout/files.ts";
import { checkoutPrefix, checkoutsFolder } from "./checkout/private-checkout.ts";
import { errorCode, namesIn } from "./disk.ts";
import { isHeld } from "./lock.ts";
import type { RefMove } from "./refs/refs.ts";
import type { Repository } from "./repository.ts";
import { STAGING } from "./writer/importer.ts";
import { journalIdsIn } from "./writer/journal.ts";

/** A scratch index and a one-off staging ref name no owner, so only their age shows that nobody uses them. */
const ABANDONED_AFTER_MS = 3_600_000;

export const ageOf = (file: string): number => Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** The runs, of any workspace, that have a journal: a runtime is writing them, or died and awaits recovery. */
export function journalledRuns(repository: Repository): Set<string> {
  const folder = join(repository.sharedDir, "journals");
  const workspaces = namesIn(folder).filter((name) => name.startsWith("workspace-"));
  return new Set(workspaces.flatMap((name) => journalIdsIn(join(folder, name))));
}

/** A command that waits for a slow hook or a signing prompt can be old and alive. It holds this lock. */
export function isCheckoutBusy(repository: Repository): boolean {
  const file = join(repository.localDir, "checkout.owner");
  return existsSync(file) && isHeld(file);
}

export async function leftoverStaging(repository: Repository): Promise<RefMove[]> {
  // Refs before journals: a run makes its journal first, so one that starts in between is never taken for dead.
  const refs = await repository.refs(STAGING);
  const journalled = journalledRuns(repository);
  const busy = isCheckoutBusy(repository);
  return [...refs].flatMap(([ref, from]) => {
    const owner = ref.split("/")[3] ?? "";
    const madeAt = /^once-(\d+)-/.exec(owner)?.[1];
    const isDead = madeAt ? !busy && Date.now() - Number(madeAt) > ABANDONED_AFTER_MS : !journalled.has(owner);
    return isDead ? { ref, from } : [];
  });
}

/** Scratch indexes, and the drafts of interrupted writes under `roots`, by absolute path. */
export async function leftoverFiles(repository: Repository, roots: readonly string[]): Promise<string[]> {
  if (isCheckoutBusy(repository)) return [];
  const scratch = namesIn(repository.localDir)
    .filter((name) => /^scratch-[0-9a-f-]{36}(?:\.lock)?$/.test(name))
    .map((name) => join(repository.localDir, name))
    .filter((file) => ageOf(file) > ABANDONED_AFTER_MS);
  const beside = namesIn(repository.root).filter((name) => isDraft(name));
  const pathspecs = repository.pathspecs([...roots, ...beside]);
  const others = await repository.git.fields(["ls-files", "--others", "-z", "--", ...pathspecs]);
  // A write that began meanwhile has drafts of its own.
  const drafts = isCheckoutBusy(repository) ? [] : others.filter((path) => isDraft(basename(path)));
  return [...scratch, ...drafts.map((path) => join(repository.top, path))];
}

/** The private checkouts of this repository whose process is gone, each by its parent folder. */
export function leftoverCheckouts(repository: Repository): string[] {
  const [folder, prefix] = [checkoutsFolder(), checkoutPrefix(repository)];
  return namesIn(folder)
    .filter((name) => name.startsWith(prefix) && !processExists(Number.parseInt(name.slice(prefix.length), 10)))
    .map((name) => join(folder, name));
}

export function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
