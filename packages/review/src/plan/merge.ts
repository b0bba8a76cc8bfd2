import { type Field, Transition } from "@fieldwork/core";
import { type Blob, treeChanges } from "@fieldwork/git";
import { previewMerge } from "@fieldwork/git/history/merge-preview";
import type { MergeKind } from "@fieldwork/git/transaction/merge";
import type { Target } from "@fieldwork/ledger/find-runs";
import { runCommit } from "@fieldwork/ledger/join-dispatches";
import { transitionBetween } from "@fieldwork/store/compare";
import type { MergeSide } from "@fieldwork/store/format/merge";
import { parseFile } from "@fieldwork/store/format/parse";
import type { Layout } from "@fieldwork/store/layout";
import type { Entries, Store } from "@fieldwork/store/store";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { settleConflicts } from "../changes/conflicts.ts";
import type { Finding } from "../findings/finding.ts";
import type { AcceptPlan } from "../plan.ts";

export const mergeKindOf = (findings: readonly Finding[]): MergeKind =>
  findings.every(({ kind }) => kind === "fix") ? "fixes" : "work";

/**
 * An ordinary git merge of the run's branch. Where git meets a conflict, the settled merge is committed aside first.
 * Undefined if the person's own lines win somewhere, since only a replay can tell which findings lose by that.
 */
export async function planMerge(
  { repository, store }: Workspace,
  head: string,
  working: Field,
  target: Target,
  winners: ReadonlyMap<string, MergeSide>,
): Promise<Omit<AcceptPlan, "taken" | "dropped"> | undefined> {
  const { tree, conflicts } = await previewMerge(repository, head, target.tip);
  const [current, merged, changes, { settled, open, overruled }] = await Promise.all([
    store.at(head),
    store.at(tree),
    treeChanges(repository, head, tree),
    settleConflicts(repository, conflicts, winners),
  ]);
  if (overruled.length > 0) return undefined;
  const plan = { mode: "merge" as const, notes: [], inPart: [], present: [], conflicts: open, changes };
  if (conflicts.length === 0) {
    const transition = transitionBetween(current, merged);
    const problems = transition.newErrors();
    if (problems.length > 0 || store.status.dirty.length === 0) return { ...plan, problems, commits: [] };
    // The findings also land in the working tree, where a note that they are about may have been deleted.
    const entries = await store.entriesOf(store.layout, changes);
    return { ...plan, problems: new Transition(working, entries).newErrors(), commits: [] };
  }

  const files = new Map([...changes.map(({ path, after }) => [path, after ?? null] as const), ...settled]);
  for (const { path } of open) files.delete(path);
  const problems = new Transition(current.field, await entriesOfFiles(store, merged.layout, files)).newErrors();
  const settling = runCommit(target.id, `Settle the conflicts of run ${target.id}`, [...files]);
  return { ...plan, problems, commits: [{ ...settling, merge: target.tip }] };
}

async function entriesOfFiles(
  store: Store,
  layout: Layout,
  files: ReadonlyMap<string, string | Blob | null>,
): Promise<Entries> {
  const blobs = [...files].map(([path, content]) => ({
    path,
    after: typeof content === "string" ? undefined : (content ?? undefined),
  }));
  const entries = await store.entriesOf(layout, blobs);
  for (const [path, content] of files)
    if (typeof content === "string") entries.set(path, parseFile(layout, path, content));
  return entries;
}
