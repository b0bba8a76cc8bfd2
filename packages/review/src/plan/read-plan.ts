import { digest, inert } from "@fieldwork/core";
import { readLog } from "@fieldwork/git";
import type { Target } from "@fieldwork/ledger/find-runs";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { numbersOf, type Proposal, tally } from "../findings/finding.ts";
import { judgeUnfixed, type UnfixedVerdict } from "../findings/unfixed-drift.ts";
import { readProposal } from "../findings.ts";
import { type RunSummary, summarise } from "../runs.ts";
import { type AcceptChoices, type JudgedPlan, planAccept } from "./plan-accept.ts";
import { notesSubject } from "./snapshot-notes.ts";

/** A run, and what accepting it would do with these choices in the current branch. `review` and `accept` both read it. */
export interface PlannedRun {
  run: RunSummary;
  proposal: Proposal;
  unfixed: UnfixedVerdict;
  /** Absent while the run is at work, and if it has no commits of its own to take. */
  plan?: JudgedPlan;
}

/** What a plan puts into history. */
export interface Landing {
  /** Null when `HEAD` is detached. */
  branch: string | null;
  /** The subjects of the commits that the branch gains, oldest first. */
  commits: string[];
  /** Differs between two plans that would do different things. */
  key: string;
}

export async function readPlan(
  workspace: Workspace,
  target: Target,
  verdicts: readonly Verdict[],
  { without, settle }: AcceptChoices,
): Promise<PlannedRun> {
  const [proposal, [run]] = await Promise.all([
    readProposal(workspace, target),
    summarise(workspace, [target], verdicts),
  ]);
  if (!run) throw new Error(`Run ${target.id} has no summary.`);
  const unfixed = judgeUnfixed(proposal, target, verdicts, without);
  if (run.status === "running" && !run.watch) return { run, proposal, unfixed };
  if (proposal.own.length === 0 || target.rebuiltFrom) return { run, proposal, unfixed };
  const choices = { without: unfixed.others, settle, here: run.here };
  return { run, proposal, unfixed, plan: await planAccept(workspace, target, proposal, verdicts, choices) };
}

export const acceptMessage = ({ id, dispatch, record }: Target, { taken }: JudgedPlan): string =>
  `Accept ${dispatch ? "dispatch" : "run"} ${id}: ${tally(taken)}\n\nRun: ${record.run}`;

export async function landingOf(
  { repository, store }: Workspace,
  target: Target,
  { run, plan, unfixed }: PlannedRun,
): Promise<Landing> {
  const isMerge = plan?.mode === "merge";
  const order = ["--topo-order", "--reverse", "--no-patch", "--"];
  const [{ stdout }, merged] = await Promise.all([
    repository.git.attempt(["symbolic-ref", "--quiet", "--short", "HEAD"]),
    isMerge ? readLog(repository, order, [target.tip, `^${store.status.head}`]) : [],
  ]);
  const made = [...merged, ...(plan?.commits ?? [])].map(({ message }) => message);
  const commits = [
    ...(plan?.notes.length ? [notesSubject(run.id)] : []),
    ...made,
    ...(plan && made.length > 0 ? [inert(acceptMessage(target, plan))] : []),
  ].map((message) => message.split("\n")[0] ?? "");
  const branch = stdout.trim() || null;
  const findings = [plan?.taken ?? [], plan?.refused ?? [], unfixed.silenced].map(numbersOf);
  const key = digest([target.tip, run.status, branch, commits, findings, plan?.notes, plan?.changes], 16);
  return { branch, commits, key };
}
