import { listAgents } from "@fieldwork/policy/agents";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { afterInit, bold, dim, table } from "../../render/index.ts";

export default operation({
  input: {},
  run: (_, { cwd }) => inWorkspace(cwd, listAgents),
  text({ agents }) {
    const rows = agents.map(({ name, invocable, description, brief }) => [
      bold(name),
      dim(invocable ? `runs ${invocable}` : ""),
      (description ?? brief).split("\n")[0]?.slice(0, 80) ?? "",
    ]);
    return table(rows) || `There is no agent yet. \`${afterInit("fieldwork agent new <name>")}\` makes one.`;
  },
});
