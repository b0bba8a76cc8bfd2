import type { Repository } from "../repository.ts";
import { checkedOutBranches, moveRefs, type RefMove } from "./refs.ts";

/**
 * Where a branch of ours lies while it holds something that the person has not published. `git push --all` and
 * `git clone` pass such a ref over, and git still finds it by the branch's name.
 */
export const privateRef = (branch: string): string => `refs/${branch}`;

export const branchRef = (branch: string): string => `refs/heads/${branch}`;

/** Both refs that may hold a branch. */
export const refsOf = (branch: string): string[] => [privateRef(branch), branchRef(branch)];

export interface OwnBranch {
  ref: string;
  tip: string;
}

/** Our branches in this clone that match these patterns, private or not. A real branch beside a private one is the person's copy, and counts. */
export async function ownBranches(repository: Repository, ...patterns: string[]): Promise<Map<string, OwnBranch>> {
  // Git sorts refs/fieldwork before refs/heads.
  const refs = await repository.refs(...patterns.flatMap(refsOf));
  return new Map([...refs].map(([ref, tip]) => [ref.replace(/^refs\/(?:heads\/)?/, ""), { ref, tip }]));
}

/** Makes these branches private, where they exist. One that is checked out stays beside its private copy. */
export async function makePrivate(repository: Repository, branches: readonly string[]): Promise<void> {
  const [refs, checkedOut] = await Promise.all([
    repository.refs(...branches.flatMap(refsOf)),
    checkedOutBranches(repository),
  ]);
  const moves = branches.flatMap((branch): RefMove[] => {
    const tip = refs.get(branchRef(branch));
    if (!tip || refs.has(privateRef(branch))) return [];
    return [
      { ref: privateRef(branch), to: tip },
      ...(checkedOut.has(branch) ? [] : [{ ref: branchRef(branch), from: tip }]),
    ];
  });
  await moveRefs(repository, moves);
}
