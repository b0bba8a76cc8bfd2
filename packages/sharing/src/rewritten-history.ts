import { FieldworkError } from "@fieldwork/core";
import { type BranchTips, isFieldworkBranch, type Remote, type Repository } from "@fieldwork/git";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { privateRef } from "@fieldwork/git/refs/private-refs";
import { commitsOnlyIn, moveRefs, refsUnder } from "@fieldwork/git/refs/refs";
import { ARCHIVE } from "@fieldwork/ledger/find-runs";
import { RUN_FOLDERS } from "@fieldwork/ledger/names";

/** A branch of the remote that no longer contains commits that it once had. */
export interface Rewrite {
  branch: string;
  /** Its earlier tips. */
  tips: string[];
}

/** Whether the remote has dropped history from its ledger, or history of `trunks` that a branch here builds on. */
export async function findRewrites(
  repository: Repository,
  remote: Remote,
  theirs: BranchTips,
  trunks: readonly string[],
): Promise<Rewrite[]> {
  const agreed = [...(await refsUnder(repository, remote.replaced)).values()];
  const rewrites: Rewrite[] = [];
  for (const branch of [LEDGER, ...trunks]) {
    const tips = await earlierTips(repository, remote, branch);
    // Run branches do not count: they go on holding what was removed from the branch that they started from.
    const now = [...theirs].flatMap(([name, id]) =>
      (branch === LEDGER ? name === LEDGER : !isFieldworkBranch(name)) ? id : [],
    );
    const dropped = (): Promise<string[]> => commitsOnlyIn(repository, tips, [...now, ...agreed]);
    // `git fetch --depth` leaves a gap between an old tip and a new one, which looks just like a rewrite.
    if (now.length > 0) await remote.deepenUntil(async () => (await dropped()).length === 0);
    const lost = await dropped();
    if (lost.length === 0) continue;
    const own = (await repository.refs("refs/heads", ARCHIVE, ...RUN_FOLDERS.map(privateRef))).values();
    const held = new Set(await commitsOnlyIn(repository, own, now));
    if (branch === LEDGER || lost.some((id) => held.has(id)))
      rewrites.push({ branch, tips: tips.filter((id) => lost.includes(id)) });
  }
  return rewrites;
}

/** The reflog still knows the old tip when the user's own `git fetch` has already followed the rewrite. */
async function earlierTips(repository: Repository, remote: Remote, branch: string): Promise<string[]> {
  const tracking = `refs/remotes/${remote.name}/${branch}`;
  const reflog = await repository.git.attempt(["rev-list", "--walk-reflogs", tracking, "--"]);
  const logged = reflog.stdout.split("\n").filter(Boolean);
  // Cloning writes no entry, so the cloned tip survives only as the old value of the first one.
  const names = [`${remote.synced}/${branch}`, tracking, `${tracking}@{${logged.length}}`];
  const named = await Promise.all(names.map((name) => repository.commitOf(name)));
  return [...new Set([...logged, ...named.flatMap((id) => id ?? [])])];
}

export function rewriteError({ name }: Remote, rewrites: readonly Rewrite[]): FieldworkError {
  const branches = rewrites.map(({ branch }) => branch).join(" and ");
  return new FieldworkError(
    "CONFLICT",
    `The history of ${branches} on ${name} was replaced. Nothing was exchanged, and every local commit is kept.`,
    {
      hint: `If that was a mistake, restore it on ${name}. If it was meant, go on with \`fieldwork sync ${name} --accept-rewrite\`, which pushes this clone's ledger again and holds back the runs that contain a dropped commit.`,
      details: { rewrites },
    },
  );
}

/** Keeps the dropped history under named refs, and forgets what the remote had, so that the exchange starts afresh. */
export async function acceptRewrites(
  repository: Repository,
  remote: Remote,
  rewrites: readonly Rewrite[],
): Promise<void> {
  const tips = new Set(rewrites.flatMap(({ tips }) => tips));
  const synced = await repository.refs(`${remote.synced}/`);
  await moveRefs(repository, [
    ...[...tips].map((to) => ({ ref: `${remote.replaced}/${to}`, to })),
    ...[...synced].map(([ref, from]) => ({ ref, from })),
  ]);
}
