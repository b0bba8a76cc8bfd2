import { FieldworkError, type Problem, refusal } from "@fieldwork/core";
import { type Blob, type TreeChange, treeChanges } from "@fieldwork/git";
import { previewMerge } from "@fieldwork/git/history/merge-preview";
import type { Target } from "@fieldwork/ledger/find-runs";
import type { AfterAccept, PolicyOutlook } from "@fieldwork/review/guards";
import type { AcceptPlan } from "@fieldwork/review/plan";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { workingChanges } from "./rulebook/working-changes.ts";

/** What carrying out a plan would do under `policies/`: the person's notes first, then the merge or the replay. */
async function changesBy(
  workspace: Workspace,
  target: Target,
  { mode, notes, commits }: AcceptPlan,
): Promise<TreeChange[]> {
  const { repository, store } = workspace;
  const { head } = store.status;
  if (store.layout.isBare) return [];
  const isOurs = (path: string): boolean => `${path}/`.startsWith("policies/");
  if (mode === "merge" && commits.length === 0 && head)
    return treeChanges(repository, head, (await previewMerge(repository, head, target.tip)).tree, ["policies"]);
  const files = new Map<string, Blob | undefined>();
  for (const { path, after } of await workingChanges(workspace, notes.filter(isOurs))) files.set(path, after);
  for (const [path, content] of commits.flatMap((commit) => commit.files).filter(([path]) => isOurs(path))) {
    const blob = typeof content === "string" ? { mode: "100644", id: await repository.storeText(content) } : content;
    files.set(path, blob ?? undefined);
  }
  const present = head && files.size > 0 ? await treeChanges(repository, undefined, head, ["policies"]) : [];
  return [...files]
    .map(([path, after]) => ({ path, before: present.find((each) => each.path === path)?.after, after }))
    .filter(({ before, after }) => before?.id !== after?.id || before?.mode !== after?.mode);
}

async function problemsOf(
  workspace: Workspace,
  target: Target,
  plan: AcceptPlan,
  changes: readonly TreeChange[],
): Promise<Problem[]> {
  const { repository, store } = workspace;
  const [entries, { amendmentProblems }, { isPolicyFile, policyFrom }] = await Promise.all([
    store.entriesOf(store.layout, changes),
    import("./proposals/amendments.ts"),
    import("./rulebook/files.ts"),
  ]);
  const read = [...entries.values()].flatMap((entry) =>
    entry && isPolicyFile(entry.record) && !entry.record.problems ? policyFrom(entry) : [],
  );
  const isPersons = changes.some(({ path }) => plan.notes.includes(path));
  const amendment = { changes, base: store.status.head, tip: target.tip, target: isPersons ? undefined : target.id };
  return [
    ...(await amendmentProblems(repository, amendment)),
    ...read.flatMap((result) => ("problem" in result ? result.problem : [])),
  ];
}

/** Refuses a plan that would amend the constitution without approval. */
export async function requireApproved(
  workspace: Workspace,
  target: Target,
  plan: AcceptPlan,
): Promise<AfterAccept | undefined> {
  const changes = await changesBy(workspace, target, plan);
  if (changes.length === 0) return undefined;
  const problems = await problemsOf(workspace, target, plan, changes);
  if (problems.length > 0) {
    const { message, context } = refusal(`${target.id} cannot be accepted`, problems);
    throw new FieldworkError("POLICY_VIOLATION", message, context);
  }
  const files = changes.map(({ path }) => path);
  // Lists the policies that the run has brought into the branch, since they bind nobody until they are approved.
  return async (commit) => {
    const { approvalStateAt } = await import("./rulebook/unapproved.ts");
    const { unapproved } = await approvalStateAt(workspace.repository, commit ?? undefined);
    return unapproved
      .map(({ path }) => path)
      .filter((path) => files.includes(path) && workspace.store.layout.slotOf(path));
  };
}

export async function policyOutlook(
  workspace: Workspace,
  target: Target,
  plan: AcceptPlan,
  options: ModelChoice,
): Promise<PolicyOutlook | undefined> {
  const changes = await changesBy(workspace, target, plan);
  if (changes.length === 0) return undefined;
  const proposed = changes.filter(({ path }) => !plan.notes.includes(path) && workspace.store.layout.slotOf(path));
  const [problems, review] = await Promise.all([
    problemsOf(workspace, target, plan, changes),
    proposed.length > 0
      ? (await import("./proposals/examine.ts")).examineChanges(workspace, proposed, options)
      : undefined,
  ]);
  return { files: proposed.map(({ path }) => path), problems, findings: review?.findings ?? [] };
}
