import { checkPolicy, reviewPolicies } from "@fieldwork/policy/proposals/examine";
import { argument, operation, type Person } from "../../operation.ts";
import { hasErrors, renderPolicyReview } from "../../render/index.ts";
import { at } from "../options.ts";
import { withModelInWorkspace } from "../progress.ts";

export default operation({
  details: "It compares at most 2,000 pairs of sentences, the most similar first, and exits with 1 on an error.",
  input: { what: argument("[what]"), at },
  run: ({ what, at }, person: Person) =>
    withModelInWorkspace(person, (workspace, choice) =>
      what === undefined
        ? reviewPolicies(workspace, { ...choice, at })
        : checkPolicy(workspace, { text: what }, choice),
    ),
  text: renderPolicyReview,
  failed: ({ findings }) => hasErrors(findings),
});
