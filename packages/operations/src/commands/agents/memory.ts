import { memoryOf } from "@fieldwork/policy/messages/audit";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { paragraphs, renderGuideline, renderMessages } from "../../render/index.ts";
import { MESSAGE_FILTER } from "../options.ts";

export default operation({
  example: "agent memory editor --search deadline",
  input: { agent: argument("<agent>"), ...MESSAGE_FILTER },
  run: ({ agent, ...flags }, { cwd }) => inWorkspace(cwd, (workspace) => memoryOf(workspace, agent, flags)),
  text: (result, { agent, search }) =>
    paragraphs(...(result.guidelines ?? []).map(renderGuideline), renderMessages(result)) ||
    `${agent} remembers ${search ? "no such message" : "nothing yet"}.`,
});
