import { contentOf, type Field, type Problem, quotesStand } from "@fieldwork/core";
import { readLog } from "@fieldwork/git";
import type { Unsaved } from "@fieldwork/git/checkout/unsaved";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import { netChanges } from "@fieldwork/ledger/snapshots";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { FindingKind } from "@fieldwork/workspace/describe/description";
import { type FieldDiff, shapeDifference } from "@fieldwork/workspace/diff/shape";
import type { CitedPassage } from "@fieldwork/workspace/evidence";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { OpenConflict } from "./changes/conflicts.ts";
import { type Finding, needsOf, numbersOf, type Proposal, tally, type UnfixedDrift } from "./findings/finding.ts";
import { readProposal } from "./findings.ts";
import { causesOf, type ShownDrift } from "./fixes.ts";
import { type PolicyOutlook, REVIEW_GUARDS } from "./guards.ts";
import { noteReview } from "./last-review.ts";
import { planAccept } from "./plan/plan-accept.ts";
import { type AcceptPlan, unsavedUnder } from "./plan.ts";
import { type RunSummary, summarise } from "./runs.ts";

export interface ShownFinding {
  number: number;
  id: string;
  kind: FindingKind;
  summary: string;
  /** Absent for a finding without a fix. */
  commit?: string;
  /** Absent for a commit that a person added to the branch. */
  dispatch?: string;
  /** The invocable, or that person. */
  author: string;
  why?: string;
  score?: number;
  question?: { id: string; text: string };
  /** For a placement, its chunk and then its scope. */
  evidence: CitedPassage[];
  files: string[];
  /** Those of its files that `diff` says nothing about, such as code. */
  other_files: string[];
  /** The numbers of the findings that it needs. */
  needs: number[];
  /** The stale lines that it marks, mends, or has no fix for. */
  drift?: ShownDrift[];
  /** Everything that a finding of the kind `change` does. */
  diff?: FieldDiff;
}

export interface Outlook {
  mode: AcceptPlan["mode"];
  notes: string[];
  dropped: { number: number; summary: string; reason: string }[];
  problems: Problem[];
  conflicts: OpenConflict[];
  /** The person's files that it would overwrite and git has no copy of, so that it refuses. Absent if there are none. */
  unsaved?: Unsaved[];
  policies?: PolicyOutlook;
}

export interface Review {
  run: RunSummary;
  dispatch?: string;
  /** The id, branch and last commit of the run or dispatch under review. */
  id: string;
  branch: string;
  tip: string;
  summary: string;
  /** The person's notes that were uncommitted when the run began, and that its branch therefore carries. */
  uncommitted: string[];
  /** Files changed by commits that the run starts from and that this branch lacks. A git merge would bring them too. */
  inherited: string[];
  /** The numbers of the findings whose quoted passages have been edited away since. */
  outdated: number[];
  findings: ShownFinding[];
  trips: Trip[];
  /** What accepting into the current branch would do. Absent once the run is in it. */
  outlook?: Outlook;
}

function showFinding(finding: Finding): ShownFinding {
  const { number, id, kind, summary, commit, dispatch, placement, question, evidence, otherFiles, difference, drift } =
    finding;
  const files = commit.changes.map(({ path }) => path);
  const origin = { commit: commit.id, dispatch, author: commit.author.name };
  const diff = kind === "change" ? shapeDifference(difference) : undefined;
  return {
    number,
    id,
    kind,
    summary,
    ...origin,
    why: placement?.why ?? drift?.[0]?.why,
    score: placement?.score,
    question,
    evidence,
    files,
    other_files: otherFiles,
    needs: numbersOf(needsOf(finding)),
    drift,
    diff,
  };
}

function showUnfixed(finding: UnfixedDrift): ShownFinding {
  const { file, line, why } = finding.drift[0];
  const nothing = { evidence: [], files: [], other_files: [], needs: [] };
  return { ...finding, summary: `Stale line at ${file}:${line}`, author: "drift", why, ...nothing };
}

async function showFindings({ repository }: Workspace, { own, unfixed }: Proposal): Promise<ShownFinding[]> {
  const findings = [...own.map(showFinding), ...unfixed.map(showUnfixed)].sort((a, b) => a.number - b.number);
  const causes = await causesOf(
    repository,
    findings.flatMap(({ drift = [] }) => drift),
  );
  for (const finding of findings)
    finding.drift &&= finding.drift.map((each) => ({ ...each, cause: causes.get(each.since) }));
  return findings;
}

export function showOutlook({ mode, notes, dropped, problems, conflicts }: AcceptPlan): Outlook {
  return {
    mode,
    notes,
    dropped: dropped.map(({ finding: { number, summary }, reason }) => ({ number, summary, reason })),
    problems,
    conflicts,
  };
}

async function inheritedFiles({ repository, store }: Workspace, base: string | null): Promise<string[]> {
  const { head } = store.status;
  if (!base || !head || base === head) return [];
  const options = ["-c", "--ignore-missing", "--reverse", "--topo-order"];
  const log = await readLog(repository, [...options, base, `^${head}`, "--"]);
  return netChanges(log).map(({ path }) => path);
}

/** The numbers of the findings whose quoted passages are no longer in `field`. */
export function outdatedIn(field: Field, findings: readonly Finding[]): number[] {
  const isOutdated = ({ evidence, seen }: Finding): boolean =>
    evidence.some(
      ({ id, quote }) =>
        quote &&
        seen.has(id) &&
        field.file(id) &&
        seen.get(id) !== contentOf(field, id) &&
        !quotesStand([quote, ""], [field.body(id).text]),
    );
  return numbersOf(findings.filter(isOutdated));
}

export async function review(workspace: Workspace, name: string, options: ModelChoice = {}): Promise<Review> {
  const { repository } = workspace;
  const [target, verdicts] = await Promise.all([requireTarget(repository, name), readVerdicts(repository)]);
  const [proposal, [run], inherited] = await Promise.all([
    readProposal(workspace, target),
    summarise(workspace, [target], verdicts),
    target.rebuiltFrom ? [] : inheritedFiles(workspace, target.record.base),
  ]);
  if (!run) throw new Error(`Run ${target.id} has no summary.`);
  const pending = !run.here && !target.rebuiltFrom && run.status !== "running" && proposal.own.length > 0;
  const plan = pending ? await planAccept(workspace, target, proposal, verdicts, { here: false }) : undefined;
  const outlook = plan && showOutlook(plan);
  if (outlook) {
    const unsaved = await unsavedUnder(workspace, plan);
    if (unsaved.length > 0) outlook.unsaved = unsaved;
    [outlook.policies] = await REVIEW_GUARDS.collect((guard) => guard.preview?.(workspace, target, plan, options));
    outlook.problems = [...outlook.problems, ...(outlook.policies?.problems ?? [])];
  }
  const findings = await showFindings(workspace, proposal);
  noteReview(repository, target, proposal);
  const { id, branch, tip, dispatch } = target;
  return {
    run,
    dispatch,
    id,
    branch,
    tip,
    summary: tally(findings),
    inherited,
    outdated: plan ? outdatedIn(plan.working, proposal.own) : [],
    uncommitted: proposal.carried.map(({ path }) => path),
    findings,
    trips: (await REVIEW_GUARDS.collect((guard) => guard.trips?.(repository, target))).flat(),
    outlook,
  };
}
