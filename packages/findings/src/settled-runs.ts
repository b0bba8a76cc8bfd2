import type { Field } from "@fieldwork/core";
import { readVerdicts, recordVerdict, rejectedIn } from "@fieldwork/ledger/verdicts";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { Documents } from "./sources/documents.ts";
import { fromNotes, isAnswered, type Noted } from "./sources/notes.ts";
import { type WaitingRun, waitingRuns } from "./sources/proposed.ts";

/**
 * Closes the runs that a decision on the finding with these ids has left with nothing to review. Their verdicts name no
 * finding, so they keep nothing quiet. Resolves to a function that opens them again.
 */
export async function closeSettledRuns(
  workspace: Workspace,
  ids: readonly string[],
  field: Field,
): Promise<() => Promise<void>> {
  const { repository } = workspace;
  const verdicts = await readVerdicts(repository);
  const [rejected, documents] = [rejectedIn(verdicts), new Documents(repository)];
  const isOpen = async (noted: Noted): Promise<boolean> =>
    !rejected.has(noted.id) &&
    !(noted.question && isAnswered(field, noted.question.id)) &&
    (await fromNotes(repository, noted, documents)).length > 0;
  const isStale = ({ id, file, text }: WaitingRun["stale"][number]): boolean =>
    !rejected.has(id) && documents.passages(file, text).some((side) => side.text.trim() === text.trim());
  const closed: WaitingRun[] = [];
  for (const run of await waitingRuns(workspace, verdicts)) {
    const { noted, stale, hasMore } = run;
    if (hasMore || ![...noted, ...stale].some(({ id }) => ids.includes(id)) || stale.some(isStale)) continue;
    if (!(await Promise.all(noted.map(isOpen))).includes(true)) closed.push(run);
  }
  const record = async (verdict: "rejected" | "accepted", settled?: true): Promise<void> => {
    for (const { run, tip } of closed)
      await recordVerdict(repository, { verdict, run, reviewed: tip, accepted: [], rejected: [], settled });
  };
  await record("rejected", true);
  // An accept that took nothing and refused nothing leaves a run open.
  return () => record("accepted");
}
