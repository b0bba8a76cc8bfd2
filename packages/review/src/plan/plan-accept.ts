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
import { isOutdated } from "./staleness.ts";

export interface AcceptChoices {
  without?: string[];
  /** The side that wins, by conflicting path. */
  settle?: ReadonlyMap<string, MergeSide>;
}

export interface JudgedPlan extends AcceptPlan {
  /** Those that the reviewer named. */
  refused: Finding[];
  /** The working tree that it was planned against. */
  working: Field;
}

const NOTHING: AcceptPlan = {
  mode: "replay",
  ...{ notes: [], taken: [], dropped: [], inPart: [], present: [] },
  ...{ problems: [], conflicts: [], changes: [], commits: [] },
};

/** Plans a plain merge of the run if that takes just what a replay would, and else a replay. */
export async function planAccept(
  workspace: Workspace,
  target: Target,
  proposal: Proposal,
  verdicts: readonly Verdict[],
  choices: AcceptChoices & { here: boolean },
): Promise<JudgedPlan> {
  const { repository, store } = workspace;
  const { head } = store.status;
  const { record } = target;
  const { chosen, refused, dropped: barred } = select(proposal, target, verdicts, choices.without ?? []);
  const { field: working } = await store.working();
  const winners = choices.settle ?? new Map<string, MergeSide>();
  const judgedBefore = verdicts.some(({ run, verdict }) => run === record.run && verdict !== "rejected");
  const fixed = chosen.flatMap(({ kind, commit }) => (kind === "fix" ? commit.changes : []));
  // A run that is already in the branch may still have findings that were dropped then, or commits that came since.
  const done = new Set(choices.here ? broughtIn(proposal.all, record.run, verdicts, true) : []);
  const left = chosen.filter((finding) => !done.has(finding));
  const dropped = barred.filter(({ finding }) => !done.has(finding));
  if (left.length === 0) return { ...NOTHING, dropped, refused, working };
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
  const fields = [working, (await store.at(head, store.layout)).field];
  const isWhole =
    !chosen.some((finding) => hasMoved(finding) || fields.some((field) => isOutdated(proposal, finding, field))) &&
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
    if (plan && (plan.commits.length === 0 || !chosen.some(isFragile)))
      return { ...plan, taken: chosen, dropped, refused, working };
  }
  const since = { winners, drift, working, moves: onlyFixes ? await findMoves() : moves };
  const plan = await planReplay(workspace, target, proposal, left, since);
  return {
    ...plan,
    dropped: [...dropped, ...plan.dropped].sort((a, b) => a.finding.number - b.finding.number),
    refused,
    working,
  };
}
