import { audit } from "@fieldwork/policy/messages/audit";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";
import { renderMessages } from "../../render/index.ts";
import { MESSAGE_FILTER } from "../options.ts";

export default operation({
  example: "audit last --agent editor",
  input: {
    run: argument("[run]"),
    ...MESSAGE_FILTER,
    agent: option("--agent <agent>", "only what this agent sent or got"),
  },
  run: ({ run, ...flags }, { cwd }) => inWorkspace(cwd, (workspace) => audit(workspace, run, flags)),
  text: (result) => renderMessages(result) || "No message was found.",
});
