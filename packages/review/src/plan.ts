import type { Problem } from "@fieldwork/core/errors";
import { idsOf } from "@fieldwork/core/transition";
import type { ChainedCommit } from "@fieldwork/git/importer";
import { inTheWayOf } from "@fieldwork/git/merge";
import { type TreeChange, treeChanges } from "@fieldwork/git/objects";
import type { Unsaved } from "@fieldwork/git/unsaved";
import type { Target } from "@fieldwork/ledger/find-runs";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import type { Side } from "@fieldwork/store/format/merge";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Finding, Proposal } from "./findings.ts";
import { type OpenConflict, planMerge } from "./merge.ts";
import { Moves } from "./moves.ts";
import { planReplay } from "./replay.ts";
import { broughtIn, type Dropped, select } from "./selection.ts";

/** What `accept` would do. `review` shows it, and `accept` carries it out. */
export interface AcceptPlan {
  mode: "merge" | "replay";
  /** The person's uncommitted notes that go in first. */
  notes: string[];
  taken: Finding[];
  dropped: Dropped[];
  /** What the result would break. */
  problems: Problem[];
  conflicts: OpenConflict[];
  /** What the result changes in the current branch. */
  changes: TreeChange[];
  /** Commits to build on the current branch and then merge. With none, a `merge` takes the run's own branch. */
  commits: ChainedCommit[];
}

export interface Choices {
  without?: string[];
  /** The side that wins, by conflicting path. */
  settle?: ReadonlyMap<string, Side>;
}

/** The person's work that carrying out a plan would destroy. The notes that it commits first are safe by then. */
export async function unsavedUnder({ repository }: Workspace, { changes, notes }: AcceptPlan): Promise<Unsaved[]> {
  const committed = new Set(notes);
  return (await inTheWayOf(repository, changes)).filter(({ path }) => !committed.has(path));
}

export async function planAccept(
  workspace: Workspace,
  target: Target,
  proposal: Proposal,
  verdicts: readonly Verdict[],
  choices: Choices & { here: boolean },
): Promise<AcceptPlan & { refused: Finding[] }> {
  const { repository, store } = workspace;
  const { head } = store.status;
  const { record } = target;
  const { chosen, refused, dropped } = select(proposal, target, verdicts, choices.without ?? []);
  const winners = choices.settle ?? new Map<string, Side>();
  const judgedBefore = verdicts.some(({ run, verdict }) => run === record.run && verdict !== "rejected");
  const fixed = chosen.flatMap(({ kind, commit }) => (kind === "fix" ? commit.changes : []));
  const from = proposal.start.head;
  const drift = head ? await treeChanges(repository, from, head) : [];
  const written = proposal.all.flatMap(({ commit }) => commit.changes);
  const findMoves = async (): Promise<Moves | undefined> =>
    from ? Moves.since(workspace, from, drift, written, async () => [proposal.start.field, proposal.end]) : undefined;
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
    const plan = await planMerge(workspace, head, target, winners);
    // Where git meets a conflict, findings go in one by one if settling it could mean leaving some out.
    const isFragile = ({ kind, ties, cuts }: Finding): boolean => kind === "fix" || ties.length > 0 || cuts;
    if (plan.commits.length === 0 || !chosen.some(isFragile)) return { ...plan, taken: chosen, dropped, refused };
  }
  // A run that is in already may still have findings that were dropped then, or commits that came since.
  const done = new Set(choices.here ? broughtIn(chosen, record.run, verdicts, true) : []);
  const plan = await planReplay(
    workspace,
    target,
    proposal,
    chosen.filter((finding) => !done.has(finding)),
    { winners, drift, moves: onlyFixes ? await findMoves() : moves },
  );
  return {
    ...plan,
    dropped: [...dropped, ...plan.dropped].sort((a, b) => a.finding.number - b.finding.number),
    refused,
  };
}
