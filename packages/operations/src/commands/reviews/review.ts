import { noteNumbered } from "@fieldwork/review/last-review";
import { review } from "@fieldwork/review/review";
import { argument, choice, flag, operation, option, type Person, withDefault } from "../../operation.ts";
import { renderMarkdown, renderReview } from "../../render/index.ts";
import { withModelInWorkspace } from "../progress.ts";
import { CHOICES, flagsOf, leftOutBy, winnersBy } from "./sides.ts";

export default operation({
  example: "review last",
  details:
    "The review names what it does not show, such as binary files and very long diffs. With --json it prints {run, findings, fates, outlook}. `outlook` is what accepting would do in the current branch. `fates` is what became of each finding after you decided.",
  input: {
    run: argument("[run]"),
    format: withDefault(choice("--format <format>", "text or markdown", ["text", "markdown"]), "text"),
    markdown: flag("--markdown", "the same as --format markdown", { implies: { format: "markdown" } }),
    html: option("--html [file]", "write it as one self-contained page (default: review-<run>.html, or the pipe)"),
    ...CHOICES,
  },
  async run({ run: name, html, ...choices }, person: Person) {
    // In `review --html last`, the word is the run. No run's name has a dot in it.
    const [run, page] =
      name === undefined && typeof html === "string" && !html.includes(".") ? [html, true as const] : [name, html];
    const result = await withModelInWorkspace(person, async (workspace, models) => {
      const shown = await review(workspace, run ?? "last", {
        ...models,
        without: leftOutBy(choices),
        settle: winnersBy(choices),
      });
      noteNumbered(workspace.repository, shown.id);
      return shown;
    });
    return page === undefined ? result : (await import("./review-page.ts")).writeReviewPage(person, result, page);
  },
  text: (result, { format, ...choices }) =>
    format === "markdown" ? renderMarkdown(result) : renderReview(result, flagsOf(choices)),
});
