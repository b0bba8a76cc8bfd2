import { plural } from "@fieldwork/core/plural";
import { ARCHIVE } from "@fieldwork/ledger/find-runs";
import { prune } from "@fieldwork/sharing/prune";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { cyan, lines, table, yellow } from "../render/terminal.ts";

export async function run({ cwd }: Context, { dryRun = false }: { dryRun?: boolean }): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => prune(workspace, dryRun));
  const { pruned, kept } = json;
  const text = (): string =>
    lines(
      pruned.length === 0
        ? "There is nothing to prune."
        : `${dryRun ? "Would remove" : "Removed"} the branches of ${plural(pruned.length, "run")}. The commits stay under ${ARCHIVE}, where \`review\` finds them.`,
      table(
        pruned.map(({ id, status }) => [cyan(id), status]),
        "  ",
      ),
      ...kept.map(({ id, reason }) => `${yellow("Kept")} ${id}: ${reason}.`),
    );
  return { json, text };
}
