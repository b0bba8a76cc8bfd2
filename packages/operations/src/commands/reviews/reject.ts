import { reject } from "@fieldwork/review/reject";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";

export default operation({
  example: 'reject last --why "Both are drafts"',
  input: { run: argument("<run>"), why: option("--why <reason>", "keep the reason in the ledger") },
  run: ({ run, why }, { cwd }) => inWorkspace(cwd, (workspace) => reject(workspace, run, why)),
  text: ({ id, summary, branch }) =>
    `Rejected ${id}: ${summary}.\nThey will not be proposed again unless what they are about changes. The branch ${branch} stays.`,
});
