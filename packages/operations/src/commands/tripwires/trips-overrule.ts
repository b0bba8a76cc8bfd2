import { overrule } from "@fieldwork/safety/resolution/record-step";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";
import { renderActed } from "../../render/index.ts";

export default operation({
  example: 'trips overrule last --reason "It polls on purpose"',
  details:
    "That exact state will not trip again, but a new loop will. Three overrulings in a row lower the wire by one rung, until one of its trips is discharged.",
  input: { trip: argument("<trip>"), reason: option("--reason <text>", "why it was a false alarm") },
  run: ({ trip, reason }, { cwd }) => inWorkspace(cwd, (workspace) => overrule(workspace, trip, reason)),
  text: (result) => renderActed("Overruled", result),
});
