import { DiskCache } from "@fieldwork/git";
import { findRuns, requireTarget } from "@fieldwork/ledger/find-runs";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import { readProposal } from "@fieldwork/review/findings";
import { summarise } from "@fieldwork/review/runs";
import type { Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod/mini";
import { isAnswered, type Noted } from "./notes.ts";

/** What a run that waits for review has for a person to decide. */
export interface WaitingRun {
  run: string;
  tip: string;
  /** Its tensions and open questions. */
  noted: Noted[];
  /** The stale lines that it marks or mends. `drift` finds those by itself. */
  stale: { id: string; file: string; text: string }[];
  /** It proposes more than these, or may yet. */
  hasMore: boolean;
}

const cached = z.object({ runs: z.custom<WaitingRun[]>(Array.isArray) });

async function read(workspace: Workspace, run: string): Promise<WaitingRun> {
  const target = await requireTarget(workspace.repository, run);
  const { own, unfixed, end } = await readProposal(workspace, target);
  const noted = own.flatMap(({ id, kind, placement, evidence, question }): Noted | [] => {
    const noted = { id, why: placement?.why, run };
    if (kind === "tension") return { ...noted, passages: evidence.slice(0, 2) };
    const isOpen = kind === "question" && question && !isAnswered(end, question.id);
    return isOpen ? { ...noted, passages: evidence.slice(1, 2), question } : [];
  });
  return {
    ...{ run, tip: target.runTip, noted },
    stale: [...own, ...unfixed].flatMap(({ drift = [] }) => drift.map(({ id, file, text }) => ({ id, file, text }))),
    hasMore: target.record.watch === true || own.filter(({ drift }) => !drift).length > noted.length,
  };
}

/** A settled run is among them, since its findings are open again if their edits are taken back. */
export async function waitingRuns(workspace: Workspace, verdicts: readonly Verdict[]): Promise<WaitingRun[]> {
  const found = await findRuns(workspace.repository);
  if (found.length === 0) return [];
  const summaries = await summarise(workspace, found, verdicts);
  const cache = new DiskCache(workspace.repository, "waiting-runs", cached);
  const [known, runs]: [WaitingRun[], WaitingRun[]] = [cache.read()?.runs ?? [], []];
  for (const [at, { record, runTip }] of found.entries()) {
    const { status, settled } = summaries[at] ?? {};
    if (settled || status === "open" || status === "partial" || (status === "running" && record.watch))
      runs.push(
        known.find(({ run, tip }) => run === record.run && tip === runTip) ?? (await read(workspace, record.run)),
      );
  }
  if (runs.some((run) => !known.includes(run))) cache.write({ runs });
  return runs;
}
