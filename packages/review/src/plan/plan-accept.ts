import { type Field, idsOf } from "@fieldwork/core";
import { treeChanges } from "@fieldwork/git";
import type { Target } from "@fieldwork/ledger/find-runs";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import type { MergeSide } from "@fieldwork/store/format/merge";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { FileMoves } from "../changes/file-moves.ts";
import type { Finding, Proposal } from "../findings/finding.ts";
import type { AcceptPlan } from "../plan.ts";
import { broughtIn, select } from "../selection.ts";
import { planMerge } from "./merge.ts";
import { planReplay } from "./replay.ts";

export interface AcceptChoices {
  without?: string[];
  /** The side that wins, by conflicting path. */
  settle?: ReadonlyMap<string, MergeSide>;
}

/** Plans a plain merge of the run if that will do, and else a replay. `working` is the working tree that it planned against. */
export async function planAccept(
  workspace: Workspace,
  target: Target,
  proposal: Proposal,
  verdicts: readonly Verdict[],
  choices: AcceptChoices & { here: boolean },
): Promise<AcceptPlan & { refused: Finding[]; working: Field }> {
  const { repository, store } = workspace;
  const { head } = store.status;
  const { record } = target;
  const { chosen, refused, dropped } = select(proposal, target, verdicts, choices.without ?? []);
  const { field: working } = await store.working();
  const winners = choices.settle ?? new Map<string, MergeSide>();
  const judgedBefore = verdicts.some(({ run, verdict }) => run === record.run && verdict !== "rejected");
  const fixed = chosen.flatMap(({ kind, commit }) => (kind === "fix" ? commit.changes : []));
  const from = proposal.start.head;
  const drift = head ? await treeChanges(repository, from, head) : [];
  const written = proposal.all.flatMap(({ commit }) => commit.changes);
  const findMoves = async (): Promise<FileMoves | undefined> =>
    from
      ? FileMoves.since(workspace, from, drift, written, async () => [proposal.start.field, proposal.end])
      : undefined;
  // Git takes an edit along to a file's new name, which is all that a fix needs. It mends no reference.
  const onlyFixes = chosen.every(({ kind }) => kind === "fix");
  const moves = onlyFixes ? undefined : await findMoves();
  const hasMoved = ({ commit, difference }: Finding): boolean =>
    moves !== undefined &&
    (commit.changes.some(({ path }) => moves.pathOf(path) !== path) ||
      idsOf(difference).some((id) => moves.hasMoved(id)));
  const isWhole =
    !chosen.some(hasMoved) &&
    !fixed.some(({ path }) => store.status.dirty.includes(path)) &&
    !target.dispatch &&
    proposal.carried.length === 0 &&
    !record.watch &&
    !choices.here &&
    dropped.length === 0 &&
    !judgedBefore;
  // A merge also brings the run's base, so it will do only where that is already part of this branch.
  if (
    isWhole &&
    head &&
    record.base &&
    (await repository.isAncestor(record.base, head)) &&
    !(await repository.isAncestor(target.tip, head))
  ) {
    const plan = await planMerge(workspace, head, working, target, winners);
    // After a conflict, a replay is used if settling it could mean leaving findings out.
    const isFragile = ({ kind, ties, cuts }: Finding): boolean => kind === "fix" || ties.length > 0 || cuts;
    if (plan.commits.length === 0 || !chosen.some(isFragile))
      return { ...plan, taken: chosen, dropped, refused, working };
  }
  // A run that is already in the branch may still have findings that were dropped then, or commits that came since.
  const done = new Set(choices.here ? broughtIn(chosen, record.run, verdicts, true) : []);
  const plan = await planReplay(
    workspace,
    target,
    proposal,
    chosen.filter((finding) => !done.has(finding)),
    { winners, drift, working, moves: onlyFixes ? await findMoves() : moves },
  );
  return {
    ...plan,
    dropped: [...dropped, ...plan.dropped].sort((a, b) => a.finding.number - b.finding.number),
    refused,
    working,
  };
}
