import { diff } from "@fieldwork/workspace/diff/diff";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { argument, flag, list } from "../../parameters.ts";
import { renderDiff, renderStat, statOf } from "../../render/diff.ts";

export default operation({
  example: "diff main last --scope adr",
  input: {
    a: argument("[a]"),
    b: argument("[b]"),
    stat: flag("--stat", "count the changes"),
    scope: list("--scope <ref>", "only what lies in this scope"),
  },
  async run({ a, b, scope = [] }, { cwd }) {
    const result = await inWorkspace(cwd, (workspace) => diff(workspace, a, b, scope));
    return { ...result, stat: statOf(result) };
  },
  text: (result, { stat }) => (stat ? renderStat(result) : renderDiff(result)),
});
