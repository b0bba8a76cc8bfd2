import { FieldworkError, isEngineRecord } from "@fieldwork/core";
import { readLog, stagedChanges, type TreeChange, treeChanges } from "@fieldwork/git";
import { previewMerge } from "@fieldwork/git/history/merge-preview";
import { APPROVERS, isApprovalRecord, isEntrenched } from "@fieldwork/governance/policy/approval";
import { isConstitution } from "@fieldwork/governance/policy/policy";
import { findTarget, type Target } from "@fieldwork/ledger/find-runs";
import { startOf } from "@fieldwork/ledger/run-record";
import { type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { approvalStateAt } from "../rulebook/unapproved.ts";
import { workingChanges } from "../rulebook/working-changes.ts";

/** Changes of policies that a person may check or approve. `before` is the version that binds now. */
export interface PolicyChanges {
  changes: TreeChange[];
  /** Set when they lie on a run's branch. `alone` means that the run proposes nothing else. */
  run?: { id: string; alone: boolean };
}

const isGoverning = ({ store }: Workspace, path: string): boolean =>
  path === APPROVERS ||
  (path.startsWith("policies/") &&
    !isApprovalRecord(path) &&
    (store.layout.slotOf(path) !== undefined || isEntrenched(path)));

/** What is uncommitted, as it is on disk or else as it is staged. */
async function uncommitted(
  workspace: Workspace,
  wanted: (path: string) => boolean,
  staged: boolean,
): Promise<TreeChange[]> {
  const { head, dirty } = workspace.store.status;
  const paths = dirty.filter((path) => isGoverning(workspace, path) && wanted(path));
  if (paths.length === 0) return [];
  const [onDisk, inIndex] = await Promise.all([
    staged ? [] : workingChanges(workspace, paths),
    stagedChanges(workspace.repository, head, paths),
  ]);
  return [...new Map([...inIndex, ...onDisk].map((change) => [change.path, change])).values()];
}

/** What waits for a person in this checkout: agents' changes that have been merged, and edits of the constitution. */
export async function awaiting(workspace: Workspace, staged = false): Promise<TreeChange[]> {
  const [{ unapproved }, edits] = await Promise.all([
    approvalStateAt(workspace.repository, workspace.store.status.head),
    uncommitted(workspace, isEntrenched, staged),
  ]);
  const merged = unapproved.filter(({ path }) => isGoverning(workspace, path));
  return [...new Map([...merged, ...edits].map((change) => [change.path, change])).values()];
}

/** The files of a policy as the person has them now, changed or not. A removal that is committed counts too. */
async function byName(workspace: Workspace, typed: string, staged: boolean): Promise<TreeChange[]> {
  const { repository, store } = workspace;
  const { head } = store.status;
  const ids = [typed, `policies/${typed}`, workspacePath(workspace, typed)].map((path) =>
    path === APPROVERS ? path : (store.layout.slotOf(path)?.location ?? path.normalize()),
  );
  const isMeant = (path: string): boolean => {
    const id = store.layout.slotOf(path)?.location ?? path;
    return ids.includes(id) || (ids.includes("policies/constitution") && isConstitution(id));
  };
  const edits = await uncommitted(workspace, isMeant, staged);
  if (edits.length > 0 || !head) return edits;
  const [log, { unapproved }] = await Promise.all([
    readLog(repository, ["-c", "--topo-order", head, "--", ...repository.pathspecs(["policies"])]),
    approvalStateAt(repository, head),
  ]);
  const oldestFirst = [...log.flatMap(({ changes }) => changes).reverse(), ...unapproved];
  const latest = new Map(oldestFirst.map((change) => [change.path, change]));
  return [...latest.values()].filter(({ path }) => isGoverning(workspace, path) && isMeant(path));
}

/** The policies that `tip` has changed since `start`, as they would be once merged into `base`. */
async function onBranch(
  workspace: Workspace,
  base: string | undefined,
  start: string | undefined,
  tip: string,
): Promise<TreeChange[]> {
  const { repository } = workspace;
  const own = (await treeChanges(repository, start, tip, ["policies"])).filter(({ path }) =>
    isGoverning(workspace, path),
  );
  if (own.length === 0 || !base) return own;
  const paths = own.map(({ path }) => path);
  if (!(await repository.mergeBase(base, tip))) return treeChanges(repository, base, tip, paths);
  const { tree, conflicts } = await previewMerge(repository, base, tip);
  const merged = new Map((await treeChanges(repository, base, tree, paths)).map((change) => [change.path, change]));
  // Where the merge would conflict, or has happened, the branch's own version is the one in question.
  return own.map((change) =>
    conflicts.some(({ path }) => path === change.path) ? change : (merged.get(change.path) ?? change),
  );
}

export async function ofRun(workspace: Workspace, { id, tip, record }: Target): Promise<PolicyChanges> {
  const { repository, store } = workspace;
  const [changes, all] = await Promise.all([
    onBranch(workspace, store.status.head, startOf(record), tip),
    treeChanges(repository, startOf(record), tip),
  ]);
  const alone = all.every(({ path }) => isGoverning(workspace, path) || isEngineRecord(path));
  return { changes, run: { id, alone } };
}

/** Takes a policy's name or path, a run or a dispatch, a branch, or a range. Undefined if it is none of these. */
export async function findCandidate(
  workspace: Workspace,
  typed: string,
  staged = false,
): Promise<PolicyChanges | undefined> {
  const { repository, store } = workspace;
  const named = await byName(workspace, typed, staged);
  if (named.length > 0) return { changes: named };
  const target = await findTarget(repository, typed);
  if (target) return ofRun(workspace, target);
  const [, from, to = typed] = /^(\S*?)\.{2,3}(\S*)$/.exec(typed) ?? [];
  const [base, tip] = await Promise.all([
    from ? repository.commitOf(from) : store.status.head,
    repository.commitOf(to || "HEAD"),
  ]);
  if (!tip || (from && !base)) return undefined;
  return { changes: await onBranch(workspace, base, base && (await repository.mergeBase(base, tip)), tip) };
}

export function noSuchCandidate(typed: string): FieldworkError {
  return new FieldworkError("NOT_FOUND", `"${typed}" is no policy, run, branch or range.`, {
    hint: "`fieldwork policy list` names the policies, and `fieldwork runs` the runs.",
  });
}
