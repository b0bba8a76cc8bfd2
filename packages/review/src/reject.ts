import { FieldworkError } from "@fieldwork/core/errors";
import { hideIfDiscarded } from "@fieldwork/ledger/privacy";
import { readVerdicts, recordVerdict } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { requireEnded } from "./accept.ts";
import { idsJudged, readProposal, scoresOf, tally } from "./findings.ts";
import { REVIEW_GUARDS } from "./guards.ts";
import { targetToJudge } from "./judging.ts";
import { summarise } from "./runs.ts";
import { broughtIn } from "./selection.ts";

export interface Rejected {
  id: string;
  branch: string;
  summary: string;
  rejected: number[];
}

/** Records that a run's findings are not wanted, so that no later run proposes them again. Its branches stay. */
export async function reject(
  workspace: Workspace,
  name: string,
  why: string | undefined,
  shown?: string,
): Promise<Rejected> {
  const { repository } = workspace;
  await REVIEW_GUARDS.collect((guard) => guard.authorize?.(repository));
  const [target, verdicts] = await Promise.all([targetToJudge(repository, name, shown), readVerdicts(repository)]);
  requireEnded(target);
  const { id, branch, dispatch, record, tip } = target;
  const [{ own, unfixed }, [run]] = await Promise.all([
    readProposal(workspace, target),
    summarise(workspace, [target], verdicts),
  ]);
  const taken = new Set(broughtIn(own, record.run, verdicts, run?.here === true));
  const findings = own.filter((finding) => !taken.has(finding));
  if (run?.here || (own.length > 0 && findings.length === 0)) {
    throw new FieldworkError("CONFLICT", `${id} has already been accepted.`, {
      hint: `Take it back with \`fieldwork revert ${record.run}\`.`,
    });
  }
  const all = [...findings, ...unfixed];
  await recordVerdict(
    repository,
    {
      verdict: "rejected",
      run: record.run,
      dispatch,
      reviewed: tip,
      accepted: [],
      rejected: idsJudged(all),
      field: record.field,
      scores: scoresOf(findings),
    },
    why,
  );
  await hideIfDiscarded(repository, record.base);
  return { id, branch, summary: tally(all), rejected: all.map(({ number }) => number).sort((a, b) => a - b) };
}
