import { evaluate } from "@fieldwork/patterns/graduate";
import type { Context, Outcome } from "../outcome.ts";
import { dueNotice, renderProposal } from "../render/patterns.ts";
import { paragraphs, yellow } from "../render/terminal.ts";
import { withProgress } from "../running.ts";

export async function run(context: Context, options: { dryRun?: boolean; model?: string }): Promise<Outcome> {
  const json = await withProgress(context, (workspace, starter) => evaluate(workspace, { ...options, ...starter }));
  const text = (): string =>
    paragraphs(
      options.dryRun && dueNotice(json.due),
      ...json.proposals.map(renderProposal),
      ...json.notices.map(yellow),
    ) || "No pattern is newly due for graduation or retirement. `fieldwork pattern list` shows their records.";
  return { json, text, failed: json.notices.length > 0 };
}
