import type { RunSummary } from "@fieldwork/review/runs";
import type { Canvas } from "./canvas.ts";

type Listed =
  | "id"
  | "status"
  | "outcome"
  | "field"
  | "commits"
  | "started"
  | "here"
  | "cancelled"
  | "settled"
  | "taken"
  | "elsewhere";

export interface ListedRun extends Pick<RunSummary, Listed> {
  invocables: string[];
  watch: boolean;
}

/** The runs, newest first. One that is at work is told by its journal, which is ahead of its branch. */
export async function listRuns(canvas: Canvas): Promise<ListedRun[]> {
  const known = await canvas.runs();
  const ongoing = canvas.journals.all().map(
    ({ record, steps }): Pick<RunSummary, Listed | "dispatches" | "watch"> => ({
      ...record,
      id: record.run,
      status: "running",
      here: false,
      outcome: record.status,
      commits: steps.filter(({ branch, merge }) => merge === undefined && branch.includes("/dispatch/")).length,
    }),
  );
  return [...ongoing, ...known.filter(({ id }) => !canvas.journals.get(id))]
    .sort((a, b) => (a.started < b.started ? 1 : -1))
    .map(
      ({
        id,
        status,
        outcome,
        field,
        commits,
        started,
        here,
        cancelled,
        settled,
        taken,
        elsewhere,
        dispatches,
        watch = false,
      }) => ({
        ...{ id, status, outcome, field, commits, started, here, cancelled, settled, taken, elsewhere, watch },
        invocables: [...new Set(dispatches.map(({ invocable }) => invocable))],
      }),
    );
}
