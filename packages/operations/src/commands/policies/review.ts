import { checkPolicy, reviewPolicies } from "@fieldwork/policy/proposals/examine";
import { argument, operation, type Person } from "../../operation.ts";
import { hasErrors, renderPolicyReview } from "../../render/index.ts";
import { at } from "../options.ts";
import { withModelInWorkspace } from "../progress.ts";

export default operation({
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
