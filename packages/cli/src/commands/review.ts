import { review } from "@fieldwork/review/review";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { withModel } from "../policy-drafts.ts";
import { renderMarkdown } from "../render/markdown.ts";
import { renderReview } from "../render/review.ts";

export async function run(
  context: Context,
  name: string | undefined,
  { format, model, html }: { format: string; model?: string; html?: string | true },
): Promise<Outcome> {
  // In `review --html last`, the word is the run. No run's name has a dot in it.
  const [run, page] =
    name === undefined && typeof html === "string" && !html.includes(".") ? [html, true as const] : [name, html];
  const json = await withModel({ model }, (options) =>
    inWorkspace(context.cwd, (workspace) => review(workspace, run ?? "last", options)),
  );
  if (page !== undefined) return (await import("../ui/review-page.ts")).writeReviewPage(context, json, page);
  return { json, text: () => (format === "markdown" ? renderMarkdown(json) : renderReview(json)) };
}
