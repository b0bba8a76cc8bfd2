import { checkPolicy, reviewPolicies } from "@fieldwork/policy/proposals/examine";
import { argument, operation, type Person } from "../../operation.ts";
import { hasErrors, renderPolicyReview } from "../../render/index.ts";
import { withModelInWorkspace } from "../progress.ts";
import { DRAFT, draftOf } from "./drafts.ts";

export default operation({
  example: "policy check last",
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
