import { audit } from "@fieldwork/policy/messages/audit";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { argument, option } from "../../parameters.ts";
import { renderMessages } from "../../render/messages.ts";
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
