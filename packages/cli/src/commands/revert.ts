import { revert } from "@fieldwork/engine/review/revert";
import { inAnyCheckout } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { dim } from "../render/terminal.ts";
import { type SideOptions, settling } from "../sides.ts";

export async function run(context: Context, name: string, options: SideOptions): Promise<Outcome> {
  const json = await settling(context, options, (winners) =>
    inAnyCheckout(context.cwd, (workspace) => revert(workspace, name, winners)),
  );
  return { json, text: () => `Reverted ${json.id}: ${json.summary} ${dim(`(commit ${json.commit.slice(0, 7)})`)}` };
}
