import { overrule } from "@fieldwork/safety/resolution/record-step";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";
import { renderActed } from "../../render/index.ts";

export default operation({
  example: 'trips overrule last --reason "It polls on purpose"',
  input: { trip: argument("<trip>"), reason: option("--reason <text>", "why it was a false alarm") },
  run: ({ trip, reason }, { cwd }) => inWorkspace(cwd, (workspace) => overrule(workspace, trip, reason)),
  text: (result) => renderActed("Overruled", result),
});
