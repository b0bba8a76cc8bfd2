import { contentOf, type Field, type Problem, quotesStand } from "@fieldwork/core";
import { readLog } from "@fieldwork/git";
import type { Unsaved } from "@fieldwork/git/checkout/unsaved";
import { requireTarget } from "@fieldwork/ledger/find-runs";
import { netChanges } from "@fieldwork/ledger/snapshots";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { OpenConflict } from "./changes/conflicts.ts";
import { type Finding, numbersOf, tally } from "./findings/finding.ts";
import { readProposal } from "./findings.ts";
import { type PolicyOutlook, REVIEW_GUARDS } from "./guards.ts";
import { noteReview } from "./last-review.ts";
import { planAccept } from "./plan/plan-accept.ts";
import { type AcceptPlan, unsavedUnder } from "./plan.ts";
import { type RunSummary, summarise } from "./runs.ts";
import { type ShownFinding, showFindings } from "./shown-finding.ts";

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
