import { diff, type StateDiff } from "@fieldwork/workspace/diff/diff";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, flag, list, operation } from "../../operation.ts";
import { renderDiff, renderStat, statOf } from "../../render/index.ts";

export default operation({
  example: "diff main last --scope adr",
  details:
    "With no argument, this compares HEAD with your files. With one run, it compares the run's start with its end. With one revision, it compares that with your files. Two can also be written a..b, or a...b to compare b with the point where they forked.",
  input: {
    a: argument("[a]"),
    b: argument("[b]"),
    stat: flag("--stat", "count the changes"),
    scope: list("--scope <ref>", "only what lies in this field or folder"),
  },
  async run({ a, b, scope = [] }, { cwd }): Promise<StateDiff & { stat: ReturnType<typeof statOf> }> {
    const result = await inWorkspace(cwd, (workspace) => diff(workspace, a, b, scope));
    return { ...result, stat: statOf(result) };
  },
  text: (result, { stat }) => (stat ? renderStat(result) : renderDiff(result)),
});
