import { revert } from "@fieldwork/engine/review/revert";
import { inCheckout } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { dim } from "../render/terminal.ts";
import { type SideOptions, settling } from "../sides.ts";

export async function run(context: Context, name: string, options: SideOptions): Promise<Outcome> {
  const json = await settling(context, options, (winners) =>
    inCheckout(context.cwd, (workspace) => revert(workspace, name, winners)),
  );
  return { json, text: () => `Reverted ${json.id}: ${json.summary} ${dim(`(commit ${json.commit.slice(0, 7)})`)}` };
}
