import { dismiss } from "@fieldwork/safety/resolution/record-step";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { argument } from "../../parameters.ts";
import { renderActed } from "../../render/trips.ts";

export default operation({
  example: "trips dismiss last",
  input: { trip: argument("<trip>") },
  run: ({ trip }, { cwd }) => inWorkspace(cwd, (workspace) => dismiss(workspace, trip)),
  text: (result) => renderActed("Dismissed the notice of", result),
});
