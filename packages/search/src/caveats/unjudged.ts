import { Journal } from "@fieldwork/git/writer/journal";
import { findRuns } from "@fieldwork/ledger/find-runs";
import { startOf } from "@fieldwork/ledger/run-record";
import { readVerdicts } from "@fieldwork/ledger/verdicts";
import { summarise } from "@fieldwork/review/runs";
import type { Workspace } from "@fieldwork/workspace/workspace";

export interface UnjudgedDispatch {
  run: string;
  start: string | undefined;
  tip: string;
  isLocal: boolean;
}

/** The dispatches whose work nobody has accepted or rejected. */
export async function unjudgedDispatches(workspace: Workspace): Promise<UnjudgedDispatch[]> {
  const { repository } = workspace;
  const [runs, verdicts] = await Promise.all([findRuns(repository), readVerdicts(repository)]);
  const summaries = await summarise(workspace, runs, verdicts);
  return runs.flatMap(({ record, runTip, dispatchTips }, at) => {
    if (!["open", "partial", "running"].includes(summaries[at]?.status ?? "")) return [];
    const tips = record.dispatches
      .filter(({ id }) => !verdicts.some(({ dispatch }) => dispatch === id))
      .map(({ id }) => dispatchTips.get(id) ?? runTip);
    const [run, start] = [record.run, record.start ?? startOf(record)];
    return [...new Set(tips)].map((tip) => ({ run, start, tip, isLocal: Journal.wasMadeHere(repository, run) }));
  });
}
