import { FieldworkError } from "@fieldwork/core";
import { hideIfDiscarded } from "@fieldwork/ledger/privacy";
import { readVerdicts, recordVerdict } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { numbersOf, tally } from "./findings/finding.ts";
import { readProposal } from "./findings.ts";
import { REVIEW_GUARDS } from "./guards.ts";
import { summarise } from "./runs.ts";
import { broughtIn } from "./selection.ts";
import { requireEnded, targetToJudge, verdictOn } from "./verdict.ts";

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
  const { id, branch, record } = target;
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
  await recordVerdict(repository, verdictOn(target, "rejected", { accepted: [], rejected: all }, findings), why);
  await hideIfDiscarded(repository, record.base);
  return { id, branch, summary: tally(all), rejected: numbersOf(all) };
}
