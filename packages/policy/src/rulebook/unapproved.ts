import { memo } from "@fieldwork/core";
import { type Blob, DiskCache, type LoggedCommit, type Repository, readLog, type TreeChange } from "@fieldwork/git";
import { ledgerCopies } from "@fieldwork/git/ledger/ledger";
import { approvalsOf, isApprovalRecord } from "@fieldwork/governance/policy/approval";
import * as z from "zod/mini";
import { approvalsIn, contentOf, isAuthentic, isDispatchCommit, signersAt } from "./approvals.ts";
import { isAgentsWork, proposalsOf, readProposals, unknownRunsOf } from "./authorship.ts";

const blob = z.optional(z.object({ mode: z.string(), id: z.string() }));
const stateSchema = z.object({
  head: z.string(),
  /** For each file that an agent changed without approval: `before` is the version that binds, `after` the agent's. */
  unapproved: z.array(z.object({ path: z.string(), before: blob, after: blob })),
  /** Symlinks and submodules, which are never followed. */
  links: z.array(z.string()),
  /** Those of the unapproved whose binding version lies before the history that this clone has. */
  lost: z.array(z.string()),
  /** Set if a run's record was missing: the ledger tips that lacked it. */
  ledgers: z.optional(z.string()),
});

export type ApprovalState = z.infer<typeof stateSchema>;

type Version = TreeChange & { commit: LoggedCommit; age: number; byAgent: boolean };

/** Reads each policy's author from history, so that an agent's change needs approval however its branch was merged. */
async function readApprovalState(repository: Repository, head: string): Promise<ApprovalState> {
  const log = await readLog(repository, ["-c", "--topo-order", head, "--", ...repository.pathspecs(["policies"])]);
  const brought = await readProposals(repository, log);
  const all = log.flatMap((commit, age) =>
    commit.changes.map(
      (change): Version => ({
        ...change,
        commit,
        age,
        byAgent: isAgentsWork(commit, change.path, brought.get(commit.id)),
      }),
    ),
  );
  const byPath = new Map<string, Version[]>();
  for (const version of all) if (!isApprovalRecord(version.path)) memo(byPath, version.path, () => []).push(version);
  // What was proposed before the first commit that this clone has.
  const early = log.flatMap(({ id, parents }) => (parents.length === 0 ? proposalsOf(brought.get(id)) : []));
  const undispatched = all.filter(({ commit }) => !isDispatchCommit(commit));
  const needsApprovals = early.length > 0 || all.some(({ byAgent }) => byAgent);
  const approvals = needsApprovals ? await approvalsIn(repository, undispatched) : [];

  const isApproved = async (version: Version, older: Version[], isLatest: boolean): Promise<boolean> => {
    // An approval older than a person's last edit does not count.
    const edited = older.find(({ byAgent }) => !byAgent)?.age ?? Infinity;
    for (const approval of approvals) {
      const { file, content, change } = approval;
      if (file !== version.path || content !== contentOf(version.after) || change.age > edited) continue;
      if (isLatest && !approvalsOf(approvals, file).includes(approval)) continue;
      if (isAuthentic(approval, await signersAt(repository, change.commit.parents[0]))) return true;
    }
    return false;
  };
  const wasApproved = (path: string, blob: Blob | undefined): boolean =>
    approvals.some(({ file, content }) => file === path && content === contentOf(blob));

  const outcome: ApprovalState = { head, unapproved: [], links: [], lost: [] };
  if (undispatched.some(({ commit }) => unknownRunsOf(commit, brought.get(commit.id)).length > 0))
    outcome.ledgers = (await ledgerCopies(repository)).join();
  for (const path of new Set([...byPath.keys(), ...early.map(({ file }) => file)])) {
    const versions = byPath.get(path) ?? [];
    const after = versions[0]?.after;
    let binding = after;
    for (const [at, version] of versions.entries()) {
      if (contentOf(version.after) !== contentOf(binding)) continue;
      const older = versions.slice(at + 1);
      // A person who reverts to an agent's unapproved text does not approve it by that.
      const first = binding && older.findLast((each) => contentOf(each.after) === contentOf(binding));
      if (!version.byAgent && first?.byAgent && !wasApproved(path, binding)) continue;
      if (!version.byAgent || (await isApproved(version, older, at === 0))) break;
      binding = version.before;
    }
    const sameText = early.filter(({ file, content }) => file === path && content === contentOf(binding));
    const isFirst = versions.every((each) => each.commit.parents.length === 0 || each.byAgent);
    if (isFirst && sameText.length > 0 && !wasApproved(path, binding)) {
      binding = undefined;
      if (sameText.some(({ is_new }) => !is_new)) outcome.lost.push(path);
    }
    if (contentOf(binding) !== contentOf(after) || outcome.lost.includes(path))
      outcome.unapproved.push({ path, before: binding, after });
    if (binding && !binding.mode.startsWith("100")) outcome.links.push(path);
  }
  return outcome;
}

async function stillHolds(repository: Repository, earlier: string, head: string): Promise<boolean> {
  const since = ["rev-list", "-1", "--full-history", head, `^${earlier}`, "--", ...repository.pathspecs(["policies"])];
  const [follows, { status, stdout }] = await Promise.all([
    repository.isAncestor(earlier, head),
    repository.git.attempt(since),
  ]);
  return follows && status === 0 && stdout === "";
}

/** The answer is kept under the git directory, because working it out walks the whole history. */
export async function approvalStateAt(repository: Repository, head: string | undefined): Promise<ApprovalState> {
  if (!head) return { head: "", unapproved: [], links: [], lost: [] };
  const memory = new DiskCache(repository, "policy-standing", stateSchema);
  const last = memory.read();
  const known =
    last?.ledgers === undefined || last.ledgers === (await ledgerCopies(repository)).join() ? last : undefined;
  if (known?.head === head) return known;
  const holds = known && (await stillHolds(repository, known.head, head));
  const outcome = holds ? { ...known, head } : await readApprovalState(repository, head);
  // Fetching the rest of the history changes that answer, and leaves `HEAD` as it is.
  if (outcome.lost.length === 0) memory.write(outcome);
  return outcome;
}
