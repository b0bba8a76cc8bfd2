import { countInWords, statusInWords, wasCancelled } from "@fieldwork/core";
import { FIRST_RUN } from "@fieldwork/ledger/find-runs";
import { runs } from "@fieldwork/review/runs";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { cyan, dim, lines, minuteOf, red, table } from "../../render/index.ts";

/** A `think` has up to 200 dispatches of one name. */
function counted(names: string[]): string {
  return [...new Set(names)]
    .map((name) => {
      const { length } = names.filter((each) => each === name);
      return length > 1 ? `${length} × ${name}` : name;
    })
    .join(", ");
}

export default operation({
  details:
    "A run is open until you decide, and partial if you have decided only some of it. It counts as accepted however it was merged, and as reverted once all of it is undone. Empty means that it proposed nothing, cancelled that you stopped it early, and settled that you settled each finding yourself. You can still accept what a cancelled or failed run wrote.",
  input: {},
  run: (_, { cwd }) => inWorkspace(cwd, runs),
  text({ runs, notices }) {
    const rows = runs.map((run) => [
      cyan(run.id),
      statusInWords(run),
      run.field,
      countInWords(run),
      dim(minuteOf(run.started)),
      counted(
        run.dispatches.map((each) => {
          if (each.status !== "failed") return each.invocable;
          return wasCancelled(each) ? `${each.invocable} (cancelled)` : red(`${each.invocable} (failed)`);
        }),
      ),
    ]);
    return lines(table(rows), ...notices.map(red)) || `There has been no run yet. ${FIRST_RUN}`;
  },
});
