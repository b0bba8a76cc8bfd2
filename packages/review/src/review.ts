import { type Fate, LEFT_OUT, type Problem } from "@fieldwork/core";
import { readLog } from "@fieldwork/git";
import type { Unsaved } from "@fieldwork/git/checkout/unsaved";
import { requireTarget, type Target } from "@fieldwork/ledger/find-runs";
import { netChanges } from "@fieldwork/ledger/snapshots";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { OpenConflict } from "./changes/conflicts.ts";
import { fatesOf } from "./fates.ts";
import { numbersOf, type Proposal, tally } from "./findings/finding.ts";
import { type PolicyOutlook, REVIEW_GUARDS } from "./guards.ts";
import { noteReview } from "./last-review.ts";
import type { AcceptChoices } from "./plan/plan-accept.ts";
import { type Landing, landingOf, type PlannedRun, readPlan } from "./plan/read-plan.ts";
import { isOutdated } from "./plan/staleness.ts";
import { type AcceptPlan, culpritsIn, unsavedUnder } from "./plan.ts";
import { located, type RunSummary } from "./runs.ts";
import type { Dropped } from "./selection.ts";
import { type ShownFinding, showFindings } from "./shown-finding.ts";

export interface Remark {
  number: number;
  summary: string;
  reason: string;
}

export interface Outlook extends Landing {
  mode: AcceptPlan["mode"];
  notes: string[];
  /** The numbers of the findings that it takes, those that wait for a side in a conflict included. */
  taken: number[];
  dropped: Remark[];
  /** Those of `taken` of which some lines give way to the person's own. */
  in_part: Remark[];
  problems: Problem[];
  /** The numbers of the findings that the problems come from. */
  culprits: number[];
  conflicts: OpenConflict[];
  /** The person's files that it would overwrite and git has no copy of, so that it refuses. Absent if there are none. */
  unsaved?: Unsaved[];
  policies?: PolicyOutlook;
}

/** Where a run stands: all of a review but the findings' content. */
export interface Standing {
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
  /** What has become of the findings that were judged or merged, by their numbers. */
  fates: Record<number, Fate>;
  trips: Trip[];
  /** What accepting into the current branch would do. Absent once the run is in it, unless more can be taken. */
  outlook?: Outlook;
}

export interface Review extends Standing {
  findings: ShownFinding[];
}

export const showRemarks = (remarks: readonly Dropped[]): Remark[] =>
  remarks.map(({ finding: { number, summary }, reason }) => ({ number, summary, reason }));

/** All that a plan leaves out, the stale lines without a fix that the reviewer named included. */
export const leftOutOf = ({ plan, unfixed }: PlannedRun): Remark[] => [
  ...showRemarks(plan?.dropped ?? []),
  ...unfixed.silenced.map(({ number, drift: [{ file, line }] }) => ({
    number,
    summary: `${file}:${line}`,
    reason: LEFT_OUT,
  })),
];

async function inheritedFiles({ repository, store }: Workspace, base: string | null): Promise<string[]> {
  const { head } = store.status;
  if (!base || !head || base === head) return [];
  const options = ["-c", "--ignore-missing", "--reverse", "--topo-order"];
  const log = await readLog(repository, [...options, base, `^${head}`, "--"]);
  return netChanges(log).map(({ path }) => path);
}

/** The numbers of the findings whose quoted passages are no longer in the working tree. */
export const outdatedIn = ({ proposal, plan }: PlannedRun): number[] =>
  plan ? numbersOf(proposal.own.filter((finding) => isOutdated(proposal, finding, plan.working))) : [];

async function outlookOf(
  workspace: Workspace,
  target: Target,
  planned: PlannedRun,
  fates: Standing["fates"],
  models: ModelChoice,
): Promise<Outlook | undefined> {
  const { run, proposal, plan, unfixed } = planned;
  if (run.settled || (!plan && unfixed.silenced.length === 0)) return undefined;
  const dropped = leftOutOf(planned);
  const lost = new Set(dropped.map(({ number }) => number));
  const isPending = (number: number): boolean => !lost.has(number) && fates[number]?.state !== "accepted";
  const taken = numbersOf(plan ? proposal.own : []).filter(isPending);
  // An edit that lost a conflict would only meet it again, so that alone does not reopen a run that is here.
  const hasMore = (plan?.taken.length ?? 0) > 0 || taken.some((number) => !fates[number]);
  if (run.here && !hasMore && (plan?.refused.length ?? 0) + unfixed.silenced.length === 0) return undefined;
  const [landing, unsaved, [policies]] = await Promise.all([
    landingOf(workspace, target, planned),
    plan ? unsavedUnder(workspace, plan) : [],
    plan ? REVIEW_GUARDS.collect((guard) => guard.preview?.(workspace, target, plan, models)) : [],
  ]);
  const { mode = "merge", notes = [], inPart = [], problems = [], conflicts = [] } = plan ?? {};
  return {
    ...{ mode, notes, taken, dropped, conflicts, policies, ...landing },
    in_part: showRemarks(inPart),
    problems: [...problems, ...(policies?.problems ?? [])],
    culprits: plan ? numbersOf(culpritsIn(plan)) : [],
    unsaved: unsaved.length > 0 ? unsaved : undefined,
  };
}

async function readStanding(
  workspace: Workspace,
  name: string,
  options: ModelChoice & AcceptChoices,
): Promise<{ standing: Standing; target: Target; proposal: Proposal }> {
  const { repository } = workspace;
  const { without, settle, ...models } = options;
  const [target, verdicts] = await Promise.all([requireTarget(repository, name), readVerdicts(repository)]);
  const [planned, inherited] = await Promise.all([
    readPlan(workspace, target, verdicts, { without, settle }),
    target.rebuiltFrom ? [] : inheritedFiles(workspace, target.record.base),
  ]);
  const { proposal } = planned;
  const [run = planned.run] = await located(workspace, [planned.run]);
  const fates = fatesOf(target, verdicts, planned);
  const outlook = await outlookOf(workspace, target, planned, fates, models);
  const { id, branch, tip, dispatch } = target;
  const standing = {
    ...{ run, dispatch, id, branch, tip, inherited, fates, outlook },
    summary: tally([...proposal.own, ...proposal.unfixed]),
    outdated: outlook ? outdatedIn(planned) : [],
    uncommitted: proposal.carried.map(({ path }) => path),
    trips: (await REVIEW_GUARDS.collect((guard) => guard.trips?.(repository, target))).flat(),
  };
  return { standing, target, proposal };
}

/** Plans again for a review that is on show. It shows no finding, so it does not count as having seen the run. */
export async function replan(
  workspace: Workspace,
  name: string,
  options: ModelChoice & AcceptChoices,
): Promise<Standing> {
  return (await readStanding(workspace, name, options)).standing;
}

export async function review(
  workspace: Workspace,
  name: string,
  options: ModelChoice & AcceptChoices = {},
): Promise<Review> {
  const { standing, target, proposal } = await readStanding(workspace, name, options);
  const findings = await showFindings(workspace, proposal);
  noteReview(workspace.repository, target, proposal);
  return { ...standing, findings };
}
