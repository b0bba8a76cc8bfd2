import { evaluate } from "@fieldwork/patterns/graduate";
import { flag, operation, type Person } from "../../operation.ts";
import { dueNotice, paragraphs, renderProposal, yellow } from "../../render/index.ts";
import { withProgress } from "../running.ts";

export default operation({
  example: "pattern evaluate --dry-run",
  input: { dryRun: flag("--dry-run", "only say what is due") },
  run: (options, person: Person) =>
    withProgress(person, (workspace, starter) => evaluate(workspace, { ...options, ...starter })),
  text: ({ due, proposals, notices }, options) =>
    paragraphs(options.dryRun && dueNotice(due), ...proposals.map(renderProposal), ...notices.map(yellow)) ||
    "No pattern is newly due for graduation or retirement. `fieldwork pattern list` shows their records.",
  failed: ({ notices }) => notices.length > 0,
});
