import { dismiss } from "@fieldwork/safety/resolution/record-step";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { renderActed } from "../../render/index.ts";

export default operation({
  example: "trips dismiss last",
  input: { trip: argument("<trip>") },
  run: ({ trip }, { cwd }) => inWorkspace(cwd, (workspace) => dismiss(workspace, trip)),
  text: (result) => renderActed("Dismissed the notice of", result),
});
