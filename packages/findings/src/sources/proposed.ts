import { DiskCache } from "@fieldwork/git";
import { findRuns, requireTarget } from "@fieldwork/ledger/find-runs";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import { readProposal } from "@fieldwork/review/findings";
import { summarise } from "@fieldwork/review/runs";
import type { Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod/mini";
import { isAnswered, type Noted } from "./notes.ts";

const byTip = z.record(z.string(), z.custom<Noted[]>(Array.isArray));

export async function proposedBy(workspace: Workspace, run: string): Promise<Noted[]> {
  const { own, end } = await readProposal(workspace, await requireTarget(workspace.repository, run));
  return own.flatMap(({ id, kind, placement, evidence, question }): Noted | [] => {
    const noted = { id, why: placement?.why, run };
    if (kind === "tension") return { ...noted, passages: evidence.slice(0, 2) };
    const isOpen = kind === "question" && question && !isAnswered(end, question.id);
    return isOpen ? { ...noted, passages: evidence.slice(1, 2), question } : [];
  });
}

/** The tensions and open questions of the runs that wait for review. */
export async function proposed(workspace: Workspace, verdicts: readonly Verdict[]): Promise<Noted[]> {
  const found = await findRuns(workspace.repository);
  if (found.length === 0) return [];
  const summaries = await summarise(workspace, found, verdicts);
  const cache = new DiskCache(workspace.repository, "proposed-findings", byTip);
  const [known, read]: [z.infer<typeof byTip>, z.infer<typeof byTip>] = [cache.read() ?? {}, {}];
  for (const [at, { record, runTip }] of found.entries()) {
    const status = summaries[at]?.status;
    if (status === "open" || status === "partial" || (status === "running" && record.watch))
      read[runTip] = known[runTip] ?? (await proposedBy(workspace, record.run));
  }
  if (Object.keys(read).join() !== Object.keys(known).join()) cache.write(read);
  return Object.values(read).flat();
}
