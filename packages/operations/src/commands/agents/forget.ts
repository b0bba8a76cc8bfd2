import { forget } from "@fieldwork/policy/rulebook/guidelines";
import { agentNamed } from "@fieldwork/policy/rulebook/rulebook";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";

export default operation({
  example: "agent forget editor 7k2m9x4a",
  details:
    "An agent remembers the guidelines that you gave it with --remember. `fieldwork policy show <agent>` lists them with their ids.",
  input: { agent: argument("<agent>"), guideline: argument("<guideline>") },
  run: ({ agent, guideline }, { cwd }) =>
    inWorkspace(cwd, async ({ repository }) => ({ forgotten: await forget(repository, agentNamed(agent), guideline) })),
  text: ({ forgotten }, { agent }) => `${agent} no longer keeps to “${forgotten.text}”`,
});
