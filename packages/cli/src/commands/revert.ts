import { revert } from "@fieldwork/review/revert";
import { inAnyCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { dim, lines, yellow } from "../render/terminal.ts";
import { type SideOptions, settling } from "../sides.ts";

export async function run(context: Context, name: string, options: SideOptions): Promise<Outcome> {
  const json = await settling(context, options, (winners) =>
    inAnyCheckout(context.cwd, (workspace) => revert(workspace, name, winners)),
  );
  const { id, summary, commit, kept } = json;
  const text = (): string =>
    lines(
      `Reverted ${id}: ${summary} ${dim(`(commit ${commit.slice(0, 7)})`)}`,
      kept.length > 0 && yellow("These stay as they are, since they go with a change that was not undone:"),
      ...kept.map((path) => `  ${path}`),
    );
  return { json, text };
}
