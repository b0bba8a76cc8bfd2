import { revert } from "@fieldwork/review/revert";
import { inAnyCheckout } from "@fieldwork/workspace/workspace";
import { argument, operation, type Person } from "../../operation.ts";
import { dim, lines, workspacePlace, yellow } from "../../render/index.ts";
import { SIDES, settling } from "./sides.ts";

export default operation({
  example: "revert last",
  details:
    "This works however the run was merged, including by a squash. It refuses while later work depends on the run's findings. Your own notes that were committed with the run stay. The findings are not reported again until their text changes.",
  input: { run: argument("<run>"), ...SIDES },
  run: ({ run, ...options }, person: Person) =>
    settling(person, options, (winners) => inAnyCheckout(person.cwd, (workspace) => revert(workspace, run, winners))),
  text: ({ id, summary, commit, kept }) =>
    lines(
      `Reverted ${id}: ${summary} ${dim(`(commit ${commit.slice(0, 7)})`)}`,
      kept.length > 0 && yellow("These stay as they are, since they go with a change that was not undone:"),
      ...kept.map((file) => `  ${workspacePlace({ file })}`),
    ),
});
