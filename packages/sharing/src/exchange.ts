import { FieldworkError, plural } from "@fieldwork/core";
import { type BranchTips, isFieldworkBranch, journalledRuns, type Remote, type Repository } from "@fieldwork/git";
import { branchRef, type OwnBranch, ownBranches } from "@fieldwork/git/refs/private-refs";
import { checkedOutBranches, commitsOnlyIn, type RefMove, refsUnder } from "@fieldwork/git/refs/refs";
import { archiveRef } from "@fieldwork/ledger/find-runs";
import { dispatchBranch, RUN_FOLDERS, RUN_ID, runBranch } from "@fieldwork/ledger/names";
import { recordsOf } from "@fieldwork/ledger/read-records";
import { type RunRecord, startOf } from "@fieldwork/ledger/run-record";
import { discardedAmong, discardedMessage, type ExtraCommits, readExtraCommits } from "@fieldwork/ledger/unpublished";

/** A branch that `sync` left as it is. */
export interface HeldBranch {
  branch: string;
  reason: "running" | "snapshot" | "unpushed" | "discarded" | "replaced" | "checked-out" | "diverged" | "unreadable";
  message: string;
  hint?: string;
}

export interface Exchange {
  pull: (RefMove & { branch: string })[];
  push: BranchTips;
  held: HeldBranch[];
  /** The remote's tips that this clone has, or will have after the pull. */
  agreed: BranchTips;
  /** The user's own commits that the included runs start from, and that the remote lacks. */
  publishes: string[];
}

interface ExchangeState {
  repository: Repository;
  remote: Remote;
  theirs: BranchTips;
  heads: Map<string, OwnBranch>;
  archive: Map<string, string>;
  synced: BranchTips;
  checkedOut: Set<string>;
}

const RUN_BRANCH = new RegExp(`^fieldwork/run/(${RUN_ID.source})$`);

/** Decides, branch by branch, what goes which way. It covers the runs of this workspace, or `only` those. */
export async function planExchange(
  repository: Repository,
  remote: Remote,
  theirs: BranchTips,
  consented: ReadonlySet<string>,
  only?: readonly string[],
): Promise<Exchange> {
  const plan: Exchange = { pull: [], push: new Map(), held: [], agreed: new Map(), publishes: [] };
  if (only?.length === 0) return plan;
  const [heads, archive, synced, checkedOut] = await Promise.all([
    ownBranches(repository, ...RUN_FOLDERS),
    repository.refs(archiveRef("fieldwork/")),
    refsUnder(repository, remote.synced),
    checkedOutBranches(repository),
  ]);
  const sides = { repository, remote, theirs, heads, archive, synced, checkedOut };
  const records = (await readRecords(sides, plan)).filter(({ run }) => only?.includes(run) ?? true);
  const live = journalledRuns(repository);
  // A clone made with --depth may have a run's last commit and none of those that a review reads.
  await remote.deepenUntil(async () => {
    for (const record of records) {
      const tip = theirs.get(runBranch(record.run));
      if (tip && !(await isWhole(repository, record, tip))) return false;
    }
    return true;
  });
  const dropped = await droppedBy(repository, remote, theirs);

  const leaving: [RunRecord, BranchTips][] = [];
  for (const record of records) {
    const branch = runBranch(record.run);
    if (live.has(record.run)) {
      plan.held.push({ branch, reason: "running", message: "is still running" });
      continue;
    }
    const outgoing: BranchTips = new Map();
    for (const each of [...record.dispatches.map(({ id }) => dispatchBranch(id)), branch])
      await planBranch(sides, each, archive.has(archiveRef(branch)) && !heads.has(branch), plan, outgoing);
    if (outgoing.size > 0) leaving.push([record, outgoing]);
  }

  const tips = leaving.flatMap(([, outgoing]) => [...outgoing.values()]);
  const extrasOf = await readExtraCommits(repository, tips, remote.listed);
  const discarded = await discardedAmong(repository, tips);
  for (const [record, outgoing] of leaving) {
    const carried = extrasOf(record.run, outgoing.values());
    const objection =
      unfinished(record) ?? objectionTo(remote, record.run, carried, { dropped, discarded }, consented.has(record.run));
    if (objection) plan.held.push({ branch: runBranch(record.run), ...objection });
    else {
      for (const [name, id] of outgoing) plan.push.set(name, id);
      plan.publishes = [...new Set([...plan.publishes, ...carried.commits])];
    }
  }
  return plan;
}

/** The commits that were removed from the remote by a rewrite that a person has agreed to. */
export async function droppedBy(repository: Repository, remote: Remote, theirs: BranchTips): Promise<Set<string>> {
  const trunks = [...theirs].flatMap(([branch, id]) => (isFieldworkBranch(branch) ? [] : id));
  return new Set(await commitsOnlyIn(repository, (await refsUnder(repository, remote.replaced)).values(), trunks));
}

async function isWhole(repository: Repository, record: RunRecord, tip: string): Promise<boolean> {
  const start = startOf(record);
  if (!(await repository.isAncestor(record.base ?? start, tip))) return false;
  return (await repository.git.run(["rev-list", "--max-parents=0", tip, `^${start}`])) === "";
}

/** A run whose record is broken stays out, because nobody could review it. */
async function readRecords({ repository, heads, theirs }: ExchangeState, plan: Exchange): Promise<RunRecord[]> {
  const own = [...heads].map(([branch, { tip }]) => [branch, tip] as const);
  const tips = [...own, ...theirs].flatMap(([branch, tip]): [string, string][] => {
    const id = RUN_BRANCH.exec(branch)?.[1];
    return id ? [[id, tip]] : [];
  });
  return [...(await recordsOf(repository, new Map(tips))).values()].flatMap(({ run, record }) => {
    if (!(record instanceof FieldworkError)) return record;
    const { hint } = record.context;
    plan.held.push({ branch: runBranch(run), reason: "unreadable", message: "has a run record that was edited", hint });
    return [];
  });
}

async function planBranch(
  { repository, remote, theirs, heads, archive, synced, checkedOut }: ExchangeState,
  branch: string,
  runIsPruned: boolean,
  plan: Exchange,
  outgoing: BranchTips,
): Promise<void> {
  const isPruned = runIsPruned && !heads.has(branch);
  const ref = isPruned ? archiveRef(branch) : (heads.get(branch)?.ref ?? branchRef(branch));
  const own = isPruned ? archive.get(ref) : heads.get(branch)?.tip;
  const other = theirs.get(branch);
  const last = synced.get(branch);
  if (!other) {
    // A host deletes a request's branch on merging it. It goes up again only if it has gained a commit since.
    if (own && !isPruned && own !== last) outgoing.set(branch, own);
  } else if (own === other) plan.agreed.set(branch, other);
  else if (!own || (await repository.isAncestor(own, other))) {
    if (checkedOut.has(branch)) {
      const hint = `Where it is checked out, run \`git merge --ff-only ${remote.fetched}/${branch}\`.`;
      plan.held.push({ branch, reason: "checked-out", message: `is checked out, and ${remote.name} is ahead`, hint });
      return;
    }
    plan.pull.push({ branch, ref, from: own, to: other });
    plan.agreed.set(branch, other);
  } else if ((await repository.isAncestor(other, own)) && (!last || (await repository.isAncestor(last, other)))) {
    if (!isPruned) outgoing.set(branch, own);
    plan.agreed.set(branch, other);
  } else
    plan.held.push({
      branch,
      reason: "diverged",
      message: `has diverged from ${remote.name}, and both sides are kept`,
      hint: `On that branch${isPruned ? ` (\`git branch ${branch} ${ref}\`)` : ""}, merge or reset to ${remote.fetched}/${branch}, then sync again.`,
    });
}

type Objection = Omit<HeldBranch, "branch"> | undefined;

function unfinished({ run, status, queue }: RunRecord): Objection {
  if (status !== "running") return undefined;
  return queue
    ? { reason: "running", message: "is with the workers", hint: `See \`fieldwork collect ${run}\`.` }
    : { reason: "running", message: "is marked as running", hint: "See `fieldwork doctor`." };
}

function objectionTo(
  { name }: Remote,
  run: string,
  { snapshots, commits }: ExtraCommits,
  { dropped, discarded }: Record<"dropped" | "discarded", ReadonlySet<string>>,
  isIncluded: boolean,
): Objection {
  const gone = commits.filter((id) => discarded.has(id) && !dropped.has(id));
  if (gone.length > 0) return { reason: "discarded", ...discardedMessage(run, gone) };
  if (isIncluded) return undefined;
  const hint = `To push it anyway: \`fieldwork sync ${name} --include ${run}\``;
  if (commits.some((id) => dropped.has(id)))
    return { reason: "replaced", message: `contains commits that were removed from ${name}`, hint };
  const unpushed = `${plural(commits.length, "commit")} of yours that ${name} does not have`;
  if (snapshots.length > 0) {
    const message = `carries notes that you had not committed${commits.length > 0 ? `, and ${unpushed}` : ""}`;
    return { reason: "snapshot", message, hint };
  }
  if (commits.length > 0)
    return { reason: "unpushed", message: `stands on ${unpushed}`, hint: `It follows once you \`git push\`. ${hint}` };
  return undefined;
}
