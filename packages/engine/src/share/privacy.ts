import { memo } from "@fieldwork/core/memo";
import { LEDGER } from "@fieldwork/store/git/ledger";
import { journalledRuns } from "@fieldwork/store/git/leftovers";
import { treeChanges } from "@fieldwork/store/git/objects";
import { branchRef, makePrivate, privateRef, refsOf } from "@fieldwork/store/git/private-refs";
import { checkedOutBranches, moveRefs, type RefMove } from "@fieldwork/store/git/refs";
import { Remote } from "@fieldwork/store/git/remote";
import type { Repository } from "@fieldwork/store/git/repository";
import { RUN_FOLDERS, RUN_ID } from "../run/names.ts";
import { isAnything, keptByPerson, onRemotes, readCarried } from "./carried.ts";
import { privateRecords } from "./discretion.ts";

/** Whether a run from this commit would carry one that no remote has. With no remote there is nowhere to push it. */
export async function isUnpushed(repository: Repository, head: string | undefined): Promise<boolean> {
  if (!head || (await Remote.names(repository)).length === 0) return false;
  const pushed = ["--remotes", "--glob=refs/fieldwork/fetched"];
  return (await repository.git.run(["rev-list", "--max-count=1", head, "--not", ...pushed, "--"])) !== "";
}

/**
 * Puts each ended run where it belongs by now. It turns private if it carries drafts or commits that were thrown away,
 * and into a branch once a remote has all that it carries. The ledger turns private if one of its records is.
 */
export async function sortRuns(repository: Repository): Promise<void> {
  const refs = await repository.refs(...[...RUN_FOLDERS, LEDGER].flatMap(refsOf));
  if (refs.size === 0) return;
  const [pushed, kept, checkedOut] = await Promise.all([
    onRemotes(repository),
    keptByPerson(repository),
    checkedOutBranches(repository),
  ]);
  const known = new Map([...pushed, ...kept]);
  const live = journalledRuns(repository);
  const runs = new Map<string, Set<string>>();
  for (const ref of refs.keys()) {
    const run = RUN_ID.exec(ref)?.[0];
    if (run && !live.has(run)) memo(runs, run, () => new Set()).add(ref.replace(/^refs\/(?:heads\/)?/, ""));
  }
  const tipsAt = (names: string[]): string[] => names.flatMap((ref) => refs.get(ref) ?? []);
  const all = [...runs.values()].flatMap((branches) => [...branches]);
  const [unpushed, unkept] = await Promise.all([
    readCarried(repository, tipsAt(all.map(privateRef)), pushed),
    readCarried(repository, tipsAt(all.map(branchRef)), known),
  ]);
  const moves: RefMove[] = [];
  for (const [run, branches] of runs) {
    const isPrivate =
      isAnything(unpushed(run, tipsAt([...branches].map(privateRef)))) ||
      isAnything(unkept(run, tipsAt([...branches].map(branchRef))));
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
