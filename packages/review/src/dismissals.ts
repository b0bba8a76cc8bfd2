import { EXCERPT, type FileRecord, isGenerated, tensionPrint } from "@fieldwork/core";
import { readLog, trailerOf } from "@fieldwork/git";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod/mini";
import { cachedFromHistory } from "./history-cache.ts";

function tensionsIn({ placements }: FileRecord): string[] {
  const note = placements.find(({ kind }) => kind === EXCERPT)?.scope;
  return placements.flatMap(({ kind, chunk = note, scope, quotes, verbatim }) =>
    kind === "tension" && chunk !== undefined && quotes && verbatim ? tensionPrint([chunk, scope], quotes) : [],
  );
}

/** The markers that people removed in these commits. */
async function removedIn({ repository, store }: Workspace, range: string): Promise<string[]> {
  const generated = `:(top,glob)${repository.toGit("fields")}/**/_generated/**`;
  const selection = ["--full-history", "--full-diff", "--diff-filter=D", range, "--", generated];
  // Markers also vanish when the engine withdraws them, or when their note is removed or moved. Neither is a dismissal.
  const removals = (await readLog(repository, selection))
    .filter((commit) => !trailerOf(commit, "Run"))
    .filter(({ changes }) => changes.every(({ path }) => isGenerated(path) || !store.layout.slotOf(path)))
    .flatMap(({ changes }) => changes.filter(({ path }) => isGenerated(path)));
  const undone = removals.map(({ path, before }) => ({ path, after: before }));
  const versions = await store.versionsOf(store.layout, undone);
  return versions.flatMap(([, entry]) => (entry ? tensionsIn(entry.record) : []));
}

/**
 * The tension markers that a person has removed in the history of `tip`, which is `HEAD` or a snapshot on it, as a
 * verdict against them. It is read from git, so it is the same whether they used a command, an editor or a git host.
 */
export async function readDismissals(workspace: Workspace, tip: string | undefined): Promise<Verdict[]> {
  const { head } = workspace.store.status;
  if (!tip || !head) return [];
  const rejected = [
    ...(tip === head ? [] : await removedIn(workspace, `${head}..${tip}`)),
    ...(await cachedFromHistory(workspace, "dismissals", z.string(), head, (range) => removedIn(workspace, range))),
  ];
  return rejected.length === 0 ? [] : [{ verdict: "rejected", run: "", at: "", reviewed: tip, accepted: [], rejected }];
}
