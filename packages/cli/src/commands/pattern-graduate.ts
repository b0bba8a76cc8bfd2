import { graduate } from "@fieldwork/patterns/graduate";
import type { Context, Outcome } from "../outcome.ts";
import { renderProposal } from "../render/patterns.ts";
import { hasErrors } from "../render/policy.ts";
import { withProgress } from "../running.ts";

export async function run(
  context: Context,
  names: string[],
  options: { rule?: string; name?: string; model?: string },
): Promise<Outcome> {
  const json = await withProgress(context, (workspace, starter) =>
    graduate(workspace, names, { ...options, ...starter }),
  );
  return { json, text: () => renderProposal(json), failed: hasErrors(json.findings ?? []) };
}
