import { graduate } from "@fieldwork/patterns/graduate";
import { argument, operation, option, type Person } from "../../operation.ts";
import { hasErrors, renderProposal } from "../../render/index.ts";
import { withProgress } from "../running.ts";

export default operation({
  example: 'pattern graduate record-a-decision --rule "Record each decision with its reason."',
  input: {
    pattern: argument("<pattern...>"),
    rule: option("--rule <sentence>", "the policy's sentence"),
    name: option("--name <name>", "the policy's name"),
  },
  run: ({ pattern, ...options }, person: Person) =>
    withProgress(person, (workspace, starter) => graduate(workspace, pattern, { ...options, ...starter })),
  text: renderProposal,
  failed: ({ findings }) => hasErrors(findings ?? []),
});
