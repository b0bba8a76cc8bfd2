import { memo } from "@fieldwork/core";
import { journalledRuns, type Repository, treeChanges } from "@fieldwork/git";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { branchRef, makePrivate, privateRef, refsOf } from "@fieldwork/git/refs/private-refs";
import { checkedOutBranches, moveRefs, type RefMove } from "@fieldwork/git/refs/refs";
import { RUN_FOLDERS, RUN_ID } from "./names.ts";
import { privateRecords } from "./publishing/private-records.ts";
import {
  discardedAmong,
  hasAny,
  type KnownCommits,
  onEachRemote,
  readExtraCommits,
  readKnownCommits,
} from "./unpublished.ts";

/** Whether a run from this commit would carry one that some remote lacks. With no remote there is nowhere to push it. */
export async function isUnpushed(repository: Repository, head: string | undefined): Promise<boolean> {
  if (!head) return false;
  for (const pushed of await onEachRemote(repository)) {
    const input = [...pushed.values()].map((id) => `^${id}\n`).join("");
    if (await repository.git.run(["rev-list", "--max-count=1", head, "--stdin"], { input })) return true;
  }
  return false;
}

/** Makes runs private if the person has discarded `base`, so that a `git push --all` after the verdict cannot publish it. */
export async function hideIfDiscarded(repository: Repository, base: string | null): Promise<void> {
  if (base && (await discardedAmong(repository, [base])).size > 0) await updateRunVisibility(repository);
}

/**
 * Moves each ended run between branches and private refs. A run turns private if it carries drafts or discarded
 * commits, and back into a branch once every remote has all that it carries. The ledger turns private if one of its
 * records is.
 */
export async function updateRunVisibility(repository: Repository, given?: KnownCommits): Promise<void> {
  const refs = await repository.refs(...[...RUN_FOLDERS, LEDGER].flatMap(refsOf));
  if (refs.size === 0) return;
  const [{ pushed, known, extraCommits }, remotes, checkedOut] = await Promise.all([
    given ?? readKnownCommits(repository),
    onEachRemote(repository),
    checkedOutBranches(repository),
  ]);
  const live = journalledRuns(repository);
  const runs = new Map<string, Set<string>>();
  for (const ref of refs.keys()) {
    const run = RUN_ID.exec(ref)?.[0];
    if (run && !live.has(run)) memo(runs, run, () => new Set()).add(ref.replace(/^refs\/(?:heads\/)?/, ""));
  }
  const tipsAt = (names: string[]): string[] => names.flatMap((ref) => refs.get(ref) ?? []);
  const all = [...runs.values()].flatMap((branches) => [...branches]);
  const [unkept, ...unpushed] = await Promise.all([
    extraCommits(tipsAt(all.map(branchRef))),
    ...(remotes.length > 0 ? remotes : [pushed]).map((has) =>
      readExtraCommits(repository, tipsAt(all.map(privateRef)), has),
    ),
  ]);
  const moves: RefMove[] = [];
  for (const [run, branches] of runs) {
    const isPrivate =
      unpushed.some((extrasOf) => hasAny(extrasOf(run, tipsAt([...branches].map(privateRef))))) ||
      hasAny(unkept(run, tipsAt([...branches].map(branchRef))));
    for (const branch of branches) {
      const [ref, other] = isPrivate
        ? [privateRef(branch), branchRef(branch)]
        : [branchRef(branch), privateRef(branch)];
      const [there, tip] = [refs.get(ref), refs.get(other)];
      if (!tip || checkedOut.has(branch)) continue;
      // Of two copies the later one stays. If neither contains the other, both do.
      const later =
        !there || (await repository.isAncestor(there, tip)) ? tip : (await repository.isAncestor(tip, there)) && there;
      if (later) moves.push({ ref, from: there, to: later }, { ref: other, from: tip });
    }
  }
  await moveRefs(repository, moves);
  const ledger = refs.get(branchRef(LEDGER));
  if (ledger && !refs.has(privateRef(LEDGER)) && (await unsharedRecords(repository, ledger, known)).private > 0)
    await makePrivate(repository, [LEDGER]);
}

/** How many records of a ledger no remote had when git last saw it, by whether they rest on more than `known`. */
export async function unsharedRecords(
  repository: Repository,
  ledger: string,
  known: ReadonlyMap<string, string>,
): Promise<{ private: number; shareable: number }> {
  // `sync` notes what it has pushed, whatever git tracks.
  const copies = [...known].filter(([ref]) => ref.endsWith(`/${LEDGER}`) && ref !== branchRef(LEDGER));
  const [, theirs] = copies.find(([ref]) => ref.startsWith("refs/fieldwork/synced/")) ?? copies[0] ?? [];
  const published = new Set([...known.keys()].map((ref) => RUN_ID.exec(ref)?.[0]));
  const records = (await treeChanges(repository, theirs, ledger)).filter(({ after }) => after);
  const { size } = await privateRecords(repository, records, { isPublished: (run) => published.has(run), known });
  return { private: size, shareable: records.length - size };
}
