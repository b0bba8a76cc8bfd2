import { oneLine } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import { findRuns } from "@fieldwork/ledger/find-runs";
import { awaiting, ofRun } from "@fieldwork/policy/proposals/candidates";
import { examineChanges } from "@fieldwork/policy/proposals/examine";
import { type ApprovalRefusal, approvalRefusal } from "@fieldwork/policy/proposals/refusal";
import type { RunSummary } from "@fieldwork/review/runs";
import type { Workspace } from "@fieldwork/workspace/workspace";

export interface WaitingPolicy {
  file: string;
  change: "new" | "amended" | "removed";
  /** Its first paragraph. */
  statement: string;
  /** The run that proposes it. Without one, it is in this checkout already. */
  run?: string;
  /** Why `policy approve` would refuse it. */
  refusal?: ApprovalRefusal;
}

/** The policies that wait for approval, each examined as `policy approve` would, which may take a model's time. */
export async function waitingPolicies(
  workspace: Workspace,
  runs: readonly RunSummary[],
  model: string | undefined,
): Promise<WaitingPolicy[]> {
  const { repository, store } = workspace;
  const open = new Set(runs.flatMap(({ id, status }) => (status === "open" || status === "partial" ? id : [])));
  const approvedTogether = async (changes: TreeChange[], run?: string): Promise<WaitingPolicy[]> => {
    if (changes.length === 0) return [];
    const versions = changes.map((change) => ({ ...change, after: change.after ?? change.before }));
    const entries = await store.entriesOf(store.layout, versions);
    const { findings } = await examineChanges(workspace, changes, { model });
    const refusal = approvalRefusal(
      findings,
      changes.map(({ path }) => path),
    );
    return changes.map(({ path, before, after }) => ({
      file: path,
      change: !after ? "removed" : before ? "amended" : "new",
      statement: oneLine(/^[^#\s].*(?:\n.+)*/m.exec(entries.get(path)?.body.text ?? "")?.[0] ?? "", 300),
      run,
      refusal,
    }));
  };
  const waiting: WaitingPolicy[] = [];
  for (const change of await awaiting(workspace)) waiting.push(...(await approvedTogether([change])));
  for (const found of await findRuns(repository, (id) => open.has(id))) {
    const { run } = found.record;
    const { changes } = await ofRun(workspace, { ...found, id: run, branch: "", tip: found.runTip });
    waiting.push(...(await approvedTogether(changes, run)));
  }
  return waiting;
}
