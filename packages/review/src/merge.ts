import { isUtf8 } from "node:buffer";
import { LIMITS } from "@fieldwork/core/limits";
import { Transition } from "@fieldwork/core/transition";
import { type Conflict, type MergeKind, previewMerge } from "@fieldwork/git/merge";
import { type Blob, readObjects, treeChanges } from "@fieldwork/git/objects";
import type { Repository } from "@fieldwork/git/repository";
import type { Target } from "@fieldwork/ledger/find-runs";
import { runCommit } from "@fieldwork/ledger/join-dispatches";
import { transitionBetween } from "@fieldwork/store/compare";
import { mergeText, type Side } from "@fieldwork/store/format/merge";
import { parseFile } from "@fieldwork/store/format/parse";
import type { Layout } from "@fieldwork/store/layout";
import type { Entries, Store } from "@fieldwork/store/store";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Finding } from "./findings.ts";
import type { AcceptPlan } from "./plan.ts";

/** A file that both sides changed, with the text of each; null where a side removed it. */
export interface OpenConflict {
  path: string;
  base: string | null;
  mine: string | null;
  theirs: string | null;
}

export const mergeKindOf = (findings: readonly Finding[]): MergeKind =>
  findings.every(({ kind }) => kind === "fix") ? "fixes" : "work";

/** Merges byte for byte, so that a line which is not UTF-8 stays as it is. The mode is that of the side which changed it. */
async function mergeBytes(
  repository: Repository,
  blobs: Conflict,
  contents: readonly (Buffer | undefined)[],
  winner: Side | undefined,
): Promise<string | Blob | undefined> {
  const [base = "", mine = "", theirs = ""] = contents.map((bytes) => bytes?.toString("latin1"));
  const merged = mergeText(base, mine, theirs, winner);
  if (merged === undefined) return undefined;
  const bytes = Buffer.from(merged, "latin1");
  const { mode = "100644" } = (blobs.theirs?.mode === blobs.base?.mode ? blobs.mine : blobs.theirs) ?? {};
  return mode === "100644" && isUtf8(bytes) ? bytes.toString() : { mode, id: await repository.storeText(bytes) };
}

/** Settles what it can: lines that only one side changed, and paths that were given a winner. `overruled` are those that `mine` won. */
export async function settleConflicts(
  repository: Repository,
  conflicts: readonly Conflict[],
  winners: ReadonlyMap<string, Side>,
): Promise<{ settled: Map<string, string | Blob | null>; open: OpenConflict[]; overruled: string[] }> {
  const settled = new Map<string, string | Blob | null>();
  const open: OpenConflict[] = [];
  const overruled: string[] = [];
  for (const conflict of conflicts) {
    const { path } = conflict;
    const blobs = [conflict.base, conflict.mine, conflict.theirs];
    const contents = await readObjects(
      repository,
      blobs.map((blob) => blob?.id ?? "0"),
    );
    const [base = null, mine = null, theirs = null] = contents.map((bytes) => bytes?.toString());
    const winner = winners.get(path) ?? winners.get(".");
    const isText = contents.every((bytes) => !bytes || (!bytes.includes(0) && bytes.length <= LIMITS.fileBytes));
    const byLine = isText && mine !== null && theirs !== null;
    let merged: string | Blob | null | undefined = byLine
      ? await mergeBytes(repository, conflict, contents, undefined)
      : undefined;
    if (merged === undefined && winner) {
      merged = byLine ? await mergeBytes(repository, conflict, contents, winner) : (conflict[winner] ?? null);
      if (winner === "mine") overruled.push(path);
    }
    if (merged === undefined) open.push({ path, base, mine, theirs });
    else settled.set(path, merged);
  }
  return { settled, open, overruled };
}

/** An ordinary git merge of the run's branch. Where git meets a conflict, the settled merge is committed aside first. */
export async function planMerge(
  { repository, store }: Workspace,
  head: string,
  target: Target,
  winners: ReadonlyMap<string, Side>,
): Promise<Omit<AcceptPlan, "taken" | "dropped">> {
  const { tree, conflicts } = await previewMerge(repository, head, target.tip);
  const [current, merged, changes, { settled, open }] = await Promise.all([
    store.at(head),
    store.at(tree),
    treeChanges(repository, head, tree),
    settleConflicts(repository, conflicts, winners),
  ]);
  const plan = { mode: "merge" as const, notes: [], conflicts: open, changes };
  if (conflicts.length === 0) {
    const transition = transitionBetween(current, merged);
    const problems = transition.newErrors();
    if (problems.length > 0 || store.status.dirty.length === 0) return { ...plan, problems, commits: [] };
    // The findings also land in the working tree, where a note that they are about may have been deleted.
    const entries = await store.entriesOf(store.layout, changes);
    return { ...plan, problems: new Transition((await store.working()).field, entries).newErrors(), commits: [] };
  }

  const files = new Map([...changes.map(({ path, after }) => [path, after ?? null] as const), ...settled]);
  for (const { path } of open) files.delete(path);
  const problems = new Transition(current.field, await entriesOfFiles(store, merged.layout, files)).newErrors();
  const settling = runCommit(target.id, `Settle the conflicts of run ${target.id}`, [...files]);
  return {
    ...plan,
    problems,
    commits: [{ ...settling, merge: target.tip }],
  };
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
