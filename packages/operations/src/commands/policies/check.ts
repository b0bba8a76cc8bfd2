import { checkPolicy, reviewPolicies } from "@fieldwork/policy/proposals/examine";
import { argument, operation, type Person } from "../../operation.ts";
import { hasErrors, renderPolicyReview } from "../../render/index.ts";
import { withModelInWorkspace } from "../progress.ts";
import { DRAFT, draftOf } from "./drafts.ts";

export default operation({
  example: "policy check last",
  details:
    "It reports a policy that is more than one rule (not-atomic), goes against the constitution (unconstitutional), repeats another or clashes with its rules (collision), or contradicts another's text (contradiction). It exits with 1 on an error.",
  input: { what: argument("[what]"), ...DRAFT },
  async run({ what, ...flags }, person: Person) {
    const draft = what === undefined ? undefined : await draftOf(what, flags);
    return withModelInWorkspace(person, (workspace, choice) =>
      draft ? checkPolicy(workspace, draft, choice) : reviewPolicies(workspace, choice),
    );
  },
  text: renderPolicyReview,
  failed: ({ findings }) => hasErrors(findings),
});
