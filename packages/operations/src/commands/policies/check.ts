import { checkPolicy, reviewPolicies } from "@fieldwork/policy/proposals/examine";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, type Person } from "../../operation.ts";
import { hasErrors, renderPolicyReview } from "../../render/index.ts";
import { withModel } from "../progress.ts";
import { DRAFT, draftOf } from "./drafts.ts";

export default operation({
  example: "policy check last",
  input: { what: argument("[what]"), ...DRAFT },
  async run({ what, ...flags }, person: Person) {
    const draft = what === undefined ? undefined : await draftOf(what, flags);
    return withModel(person, (choice) =>
      inWorkspace(person.cwd, (workspace) =>
        draft ? checkPolicy(workspace, draft, choice) : reviewPolicies(workspace, choice),
      ),
    );
  },
  text: renderPolicyReview,
  failed: ({ findings }) => hasErrors(findings),
});
