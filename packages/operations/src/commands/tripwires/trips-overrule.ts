import { overrule } from "@fieldwork/safety/resolution/record-step";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { argument, option } from "../../parameters.ts";
import { renderActed } from "../../render/trips.ts";

export default operation({
  example: 'trips overrule last --reason "It polls on purpose"',
  input: { trip: argument("<trip>"), reason: option("--reason <text>", "why it was wrong") },
  run: ({ trip, reason }, { cwd }) => inWorkspace(cwd, (workspace) => overrule(workspace, trip, reason)),
  text: (result) => renderActed("Overruled", result),
});
