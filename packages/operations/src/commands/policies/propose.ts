import { basename } from "node:path";
import { draftFile } from "@fieldwork/policy/proposals/examine";
import { proposePolicy } from "@fieldwork/policy/proposals/propose";
import { argument, operation, type Person } from "../../operation.ts";
import { dim, hasErrors, lines, paragraphs, renderFindings } from "../../render/index.ts";
import { withModelInWorkspace } from "../progress.ts";
import { DRAFT, draftOf } from "./drafts.ts";

export default operation({
  example: 'policy propose "Never deploy on a Friday." --why "Nobody is there to roll back."',
  details:
    "A policy is one sentence, followed by its explanation. With --amend, the policy keeps its enforced rules unless the new text has front matter.",
  input: { rule: argument("<rule>"), explanation: argument("[explanation]"), ...DRAFT },
  async run({ rule, explanation, ...flags }, person: Person) {
    const fromFile = draftFile(person, rule);
    const name = flags.name ?? (fromFile === undefined ? undefined : basename(rule).replace(/\.\w+$/, ""));
    const draft = await draftOf(fromFile ?? rule, { why: explanation, ...flags, name });
    return withModelInWorkspace(person, (workspace, choice) => proposePolicy(workspace, draft, choice));
  },
  text({ run, findings, policy }) {
    const { id, branch } = run;
    return paragraphs(
      renderFindings(findings),
      lines(
        `Proposed ${policy} on the branch ${branch}. It binds nobody yet.`,
        `  fieldwork policy approve ${id}${hasErrors(findings) ? dim("   (better: reword it, and propose again)") : ""}`,
        `  fieldwork reject ${id}`,
      ),
    );
  },
  failed: ({ findings }) => hasErrors(findings),
});
