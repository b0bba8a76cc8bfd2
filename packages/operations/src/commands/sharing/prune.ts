import { plural } from "@fieldwork/core";
import { ARCHIVE } from "@fieldwork/ledger/find-runs";
import { prune } from "@fieldwork/sharing/prune";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { flag, operation } from "../../operation.ts";
import { cyan, lines, table, yellow } from "../../render/index.ts";

export default operation({
  example: "prune --dry-run",
  details:
    "This frees no disk space, and does not touch the remote. A run is kept if its branch is checked out, or holds a person's commit that nobody has merged or decided on. To get a branch back: git branch fieldwork/run/<id> refs/fieldwork/archive/run/<id>",
  input: { dryRun: flag("-n, --dry-run", "only say what would be removed") },
  run: ({ dryRun = false }, { cwd }) => inWorkspace(cwd, (workspace) => prune(workspace, dryRun)),
  text: ({ pruned, kept }, { dryRun }) =>
    lines(
      pruned.length === 0
        ? "There is nothing to prune."
        : `${dryRun ? "Would remove" : "Removed"} the branches of ${plural(pruned.length, "run")}. The commits stay under ${ARCHIVE}, where \`review\` finds them.`,
      table(
        pruned.map(({ id, status }) => [cyan(id), status]),
        "  ",
      ),
      ...kept.map(({ id, reason }) => `${yellow("Kept")} ${id}: ${reason}.`),
    ),
});
