import { asFieldworkError, FieldworkError, refusal } from "@fieldwork/core";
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
import { type Finding, numbersOf, tally } from "./findings/finding.ts";
import { judgeUnfixed } from "./findings/unfixed-drift.ts";
import { readProposal } from "./findings.ts";
import { REVIEW_GUARDS } from "./guards.ts";
import { mergeKindOf } from "./plan/merge.ts";
import { type AcceptChoices, planAccept } from "./plan/plan-accept.ts";
import { notesSubject } from "./plan/snapshot-notes.ts";
import { type AcceptPlan, unsavedUnder } from "./plan.ts";
import { type Outlook, outdatedIn, showOutlook } from "./review.ts";
import { summarise } from "./runs.ts";
import { broughtIn } from "./selection.ts";
import { requireEnded, targetToJudge, verdictOn } from "./verdict.ts";

export interface Accepted extends Pick<Outlook, "mode" | "notes" | "dropped"> {
  id: string;
  /** The merge commit; null when the branch needed no change. */
  commit: string | null;
  summary: string;
  /** The numbers of the findings that are now in the branch. */
  accepted: number[];
  /** Those of them whose quoted passages have been edited away since. */
  outdated?: number[];
  /** The policies that it brought, which bind nobody until a person approves them. */
  unapproved?: string[];
  /** How confidence let it go ahead, when nobody was at a terminal. */
  decision?: Decision;
}

/** Brings a run, or a part of it, into the current branch. It changes nothing unless the result is valid. */
export async function accept(
  workspace: Workspace,
  name: string,
  choices: AcceptChoices & { attended: boolean; shown?: string },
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
  const [proposal, [run]] = await Promise.all([
    readProposal(workspace, target),
    summarise(workspace, [target], verdicts),
  ]);
  const here = run?.here === true;
  const { silenced, lifted, others } = judgeUnfixed(proposal, target, verdicts, choices.without);
  const leftOut = silenced.map(({ number, drift: [{ file, line }] }) => ({
    number,
    summary: `${file}:${line}`,
    reason: "you left it out",
  }));
  const verdictFor = (taken: readonly Finding[], refused: readonly Finding[]): Omit<Verdict, "at"> =>
    verdictOn(target, "accepted", { accepted: [...taken, ...lifted], rejected: [...refused, ...silenced] }, [
      ...taken,
      ...refused,
    ]);
  const nothing = async (summary: string): Promise<Accepted> => {
    if (silenced.length > 0 || (lifted.length > 0 && proposal.own.length === 0))
      await recordVerdict(repository, verdictFor([], []));
    return { id: target.id, commit: null, summary, accepted: [], mode: "merge", notes: [], dropped: leftOut };
  };
  if (proposal.own.length === 0) return nothing(tally(proposal.unfixed));
  if (target.rebuiltFrom) return nothing("already accepted");
  const plan = await planAccept(workspace, target, proposal, verdicts, { ...choices, without: others, here });
  if (plan.taken.length + plan.conflicts.length === 0) {
    if (here) return nothing("already accepted");
    if (plan.refused.length === 0)
      return {
        ...(await nothing("no findings")),
        mode: plan.mode,
        dropped: [...showOutlook(plan).dropped, ...leftOut],
      };
  }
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

  const summary = tally(plan.taken);
  const outdated = outdatedIn(plan.working, plan.taken);
  const message = `Accept ${target.dispatch ? "dispatch" : "run"} ${target.id}: ${summary}\n\nRun: ${target.record.run}`;
  const commit = await applyPlan(workspace, target, plan, message, verdictFor(plan.taken, plan.refused));
  const { mode, notes, dropped } = showOutlook(plan);
  if (mode === "replay") await hideIfDiscarded(repository, target.record.base);
  return {
    id: target.id,
    commit,
    summary,
    accepted: numbersOf(plan.taken),
    outdated,
    unapproved: followUps.length > 0 ? (await Promise.all(followUps.map((after) => after(commit)))).flat() : undefined,
    decision,
    mode,
    notes,
    dropped: [...dropped, ...leftOut],
  };
}

async function wouldBreak(
  workspace: Workspace,
  { id }: Target,
  { problems, taken }: AcceptPlan,
): Promise<FieldworkError> {
  const files = new Set(problems.map(({ file }) => file));
  const subjects = new Set(problems.flatMap(({ about = [] }) => about));
  const writing = taken.filter(({ entries }) => [...entries.keys()].some((path) => files.has(path)));
  const culprits =
    writing.length > 0 ? writing : taken.filter(({ evidence }) => evidence.some((end) => subjects.has(end.id)));
  const numbers = numbersOf(culprits);
  const hint =
    numbers.length > 0
      ? `Accept the rest with \`fieldwork accept ${id} --without ${numbers.join(",")}\`, or mend the cause first.`
      : undefined;
  const explained = (await withMoveHints(workspace, problems, undefined)).map((problem) => ({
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
