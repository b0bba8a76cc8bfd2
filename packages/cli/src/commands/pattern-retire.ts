import { retire } from "@fieldwork/patterns/graduate";
import type { Context, Outcome } from "../outcome.ts";
import { renderProposal } from "../render/patterns.ts";
import { withProgress } from "../running.ts";

export async function run(context: Context, name: string, { model }: { model?: string }): Promise<Outcome> {
  const json = await withProgress(context, (workspace, starter) => retire(workspace, name, { ...starter, model }));
  return { json, text: () => renderProposal(json) };
}
