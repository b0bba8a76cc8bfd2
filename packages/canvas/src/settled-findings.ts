import { requireTarget } from "@fieldwork/ledger/find-runs";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import { readProposal } from "@fieldwork/review/findings";
import type { Review } from "@fieldwork/review/review";
import { broughtIn, select } from "@fieldwork/review/selection";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** What has become of a finding that is no longer the reviewer's to keep or drop. */
export type Settlement = { isIn: true } | { isIn: false; reason: string };

/** The findings, by commit, that are in the current branch already or that an earlier verdict keeps out. */
export async function settlementsOf(workspace: Workspace, { id, run }: Review): Promise<Map<string, Settlement>> {
  const { repository } = workspace;
  const settlements = new Map<string, Settlement>();
  const verdicts = await readVerdicts(repository);
  if (!run.here && !verdicts.some((verdict) => verdict.run === run.id)) return settlements;
  const target = await requireTarget(repository, id);
  const proposal = await readProposal(workspace, target);
  for (const { finding, reason } of select(proposal, target, verdicts, []).dropped)
    settlements.set(finding.commit.id, { isIn: false, reason });
  for (const { commit } of run.here ? broughtIn(proposal.own, run.id, verdicts, true) : [])
    settlements.set(commit.id, { isIn: true });
  return settlements;
}
