import { asFieldworkError, FieldworkError, oneLine, refusal } from "@fieldwork/core";
import { requireIdentity, requireNoOperationUnderWay } from "@fieldwork/git/checkout/commit";
import { unsavedError } from "@fieldwork/git/checkout/unsaved";
import { mergeIntoCheckout } from "@fieldwork/git/transaction/merge";
import { commitAsTheyAre } from "@fieldwork/git/transaction/save";
import { importChain } from "@fieldwork/git/writer/importer";
import { fileRecord } from "@fieldwork/ledger/file-record";
import type { Target } from "@fieldwork/ledger/find-runs";
import { hideIfDiscarded } from "@fieldwork/ledger/privacy";
import { readVerdicts, recordVerdict, type Verdict, verdictRecord } from "@fieldwork/ledger/verdicts";
import type { Decision } from "@fieldwork/tripwires/confidence";
import { withMoveHints } from "@fieldwork/workspace/edits/fix-references";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { conflictError } from "./changes/conflicts.ts";
import { numbersOf, tally } from "./findings/finding.ts";
import { REVIEW_GUARDS } from "./guards.ts";
import { mergeKindOf } from "./plan/merge.ts";
import type { AcceptChoices } from "./plan/plan-accept.ts";
import { acceptMessage, landingOf, type PlannedRun, readPlan } from "./plan/read-plan.ts";
import { notesSubject } from "./plan/snapshot-notes.ts";
import { type AcceptPlan, culpritsIn, unsavedUnder } from "./plan.ts";
import { leftOutOf, type Outlook, outdatedIn, type Remark, showRemarks } from "./review.ts";
import { broughtIn, type Dropped } from "./selection.ts";
import { requireEnded, targetToJudge, verdictOn } from "./verdict.ts";

export interface Accepted extends Pick<Outlook, "mode" | "notes" | "dropped"> {
  id: string;
  /** The merge commit; null when the branch needed no change. */
  commit: string | null;
  summary: string;
  /** The numbers of the findings that are now in the branch. */
  accepted: number[];
  /** Those of them of which some lines gave way to the person's own. */
  in_part?: Remark[];
  /** Those of them whose quoted passages have been edited away since. */
  outdated?: number[];
  /** The policies that it brought, which bind nobody until a person approves them. */
  unapproved?: string[];
  /** How confidence let it go ahead, when nobody was at a terminal. */
  decision?: Decision;
}

interface Attendance {
  attended: boolean;
  /** The commit at which the person was shown the run. */
  shown?: string;
  /** The key of the plan that they agreed to. */
  agreed?: string;
}

/** Brings a run, or a part of it, into the current branch. It changes nothing unless the result is valid. */
export async function accept(
  workspace: Workspace,
  name: string,
  choices: AcceptChoices & Attendance,
): Promise<Accepted> {
  const { repository } = workspace;
  await REVIEW_GUARDS.collect((guard) => guard.authorize?.(repository));
  const [target, verdicts] = await Promise.all([
    targetToJudge(repository, name, choices.shown).catch(async (error) => {
      await REVIEW_GUARDS.collect((guard) => guard.onUnreadable?.(workspace, error));
      throw error;
    }),
    readVerdicts(repository),
  ]);
  requireEnded(target);
  requireNoOperationUnderWay(repository);
  const planned = await readPlan(workspace, target, verdicts, choices);
  if (choices.agreed !== undefined && choices.agreed !== (await landingOf(workspace, target, planned)).key)
    throw new FieldworkError(
      "CONFLICT",
      "What accepting would do has changed since it was shown, so nothing was done.",
      {
        hint: "Read what it would do now, then accept again.",
      },
    );
  const { run, proposal, plan, unfixed } = planned;
  const { here } = run;
  const nothing = async (summary: string, rest?: Partial<Accepted>): Promise<Accepted> => {
    const bare = { ...planned, plan: undefined };
    if (unfixed.silenced.length > 0 || (unfixed.lifted.length > 0 && proposal.own.length === 0))
      await recordVerdict(repository, verdictFor(target, verdicts, bare));
    const dropped = leftOutOf(bare);
    return { id: target.id, commit: null, summary, accepted: [], mode: "merge", notes: [], dropped, ...rest };
  };
  if (!plan) return nothing(proposal.own.length === 0 ? tally(proposal.unfixed) : "already accepted");
  if (plan.taken.length + plan.conflicts.length + plan.refused.length === 0)
    return here
      ? nothing("already accepted")
      : nothing("no findings", { mode: plan.mode, dropped: leftOutOf(planned) });
  // Leaving out what is in the branch already would record a rejection of it, and take nothing back.
  if (
    here &&
    broughtIn(plan.refused, run.id, verdicts, true).length > 0 &&
    plan.taken.length + plan.conflicts.length === 0
  )
    return nothing("already accepted");
  const isTaken = broughtIn(plan.taken, target.record.run, verdicts, here).length === plan.taken.length;
  if (isTaken && plan.mode === "replay" && plan.commits.length + plan.dropped.length + plan.conflicts.length === 0)
    return nothing("already accepted");
  const [[decision]] = await Promise.all([
    REVIEW_GUARDS.collect((guard) => guard.admit?.(workspace, target, proposal, choices.attended)),
    requireIdentity(repository),
  ]);
  if (plan.conflicts.length > 0) throw conflictError(`accept ${target.id}`, plan.conflicts);
  if (plan.problems.length > 0) throw await wouldBreak(workspace, target, plan);
  // The merge would refuse too, but only after the person's notes were committed.
  const [unsaved, ...more] = plan.notes.length > 0 ? await unsavedUnder(workspace, plan) : [];
  if (unsaved) throw unsavedError(unsaved, more);

  const followUps = await REVIEW_GUARDS.collect((guard) => guard.approve?.(workspace, target, plan));

  // Version 0.1 kept a run's record on its branch. A replay does not copy it, so it is filed in the ledger.
  if (target.place === "work" && target.record.status !== "running")
    await fileRecord(repository, target.record, target.runTip);

  const outdated = new Set(outdatedIn(planned));
  const verdict = verdictFor(target, verdicts, planned);
  const commit = await applyPlan(workspace, target, plan, acceptMessage(target, plan), verdict);
  const { mode, notes } = plan;
  if (mode === "replay") await hideIfDiscarded(repository, target.record.base);
  return {
    id: target.id,
    commit,
    summary: tally(plan.taken),
    accepted: numbersOf(plan.taken),
    in_part: showRemarks(plan.inPart),
    outdated: numbersOf(plan.taken).filter((number) => outdated.has(number)),
    unapproved: followUps.length > 0 ? (await Promise.all(followUps.map((after) => after(commit)))).flat() : undefined,
    decision,
    mode,
    notes,
    dropped: leftOutOf(planned),
  };
}

function verdictFor(
  target: Target,
  verdicts: readonly Verdict[],
  { run, proposal, plan, unfixed }: PlannedRun,
): Omit<Verdict, "at"> {
  const { taken = [], refused = [], dropped = [], inPart = [] } = plan ?? {};
  const judged = { accepted: [...taken, ...unfixed.lifted], rejected: [...refused, ...unfixed.silenced] };
  const named = new Set(refused);
  const inBranch = new Set([...broughtIn(proposal.all, run.id, verdicts, run.here), ...taken]);
  const missed = dropped.filter(({ finding }) => !named.has(finding) && !inBranch.has(finding));
  const remark = ({ finding, reason }: Dropped) => ({ id: finding.id, reason: oneLine(reason, 200) });
  return {
    ...verdictOn(target, "accepted", judged, [...taken, ...refused]),
    remarks: [...missed.map(remark), ...inPart.map((each) => ({ ...remark(each), in_part: true }))],
    taken: { count: inBranch.size, of: proposal.all.length },
  };
}

async function wouldBreak(workspace: Workspace, { id }: Target, plan: AcceptPlan): Promise<FieldworkError> {
  const numbers = numbersOf(culpritsIn(plan));
  const hint =
    numbers.length > 0
      ? `Accept the rest with \`fieldwork accept ${id} --without ${numbers.join(",")}\`, or mend the cause first.`
      : undefined;
  const explained = (await withMoveHints(workspace, plan.problems, undefined)).map((problem) => ({
    ...problem,
    // The file is not in this branch yet, so there is nothing for `check --fix` to mend.
    hint: problem.hint?.replace(/`fieldwork check --fix`.*/, "A new run sees the notes as they are now."),
  }));
  return refusal(`Accepting ${id} would break the field`, explained, hint);
}

async function applyPlan(
  { repository, store }: Workspace,
  target: Target,
  { mode, notes, commits, taken }: AcceptPlan,
  message: string,
  verdict: Omit<Verdict, "at">,
): Promise<string | null> {
  const withNotes =
    notes.length > 0
      ? await commitAsTheyAre(repository, store.status.head, notes, `${notesSubject(target.record.run)}\n`)
      : undefined;
  const head = withNotes ?? store.status.head;
  if (!head)
    throw new FieldworkError("USAGE", "This branch has no commit to merge into.", {
      hint: "Commit your notes, then repeat this command.",
    });
  const merge = async (tip: string): Promise<string> =>
    mergeIntoCheckout(
      repository,
      head,
      tip,
      message,
      await verdictRecord(repository, verdict),
      mergeKindOf(taken),
    ).catch((cause) => {
      const { code, message: said, context } = asFieldworkError(cause);
      throw withNotes
        ? new FieldworkError(
            code,
            `${said}\nYour notes that the run read stay committed, as ${withNotes.slice(0, 7)}.`,
            context,
          )
        : cause;
    });
  if (commits.length > 0) return importChain(repository, head, commits, merge);
  if (mode === "merge") return merge(target.tip);
  await recordVerdict(repository, verdict);
  return withNotes ?? null;
}
