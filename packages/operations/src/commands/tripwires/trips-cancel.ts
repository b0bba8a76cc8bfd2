import { cancel } from "@fieldwork/safety/resolution/investigation";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { renderActed } from "../../render/index.ts";

export default operation({
  example: "trips cancel last",
  input: { trip: argument("<trip>") },
  run: ({ trip }, { cwd }) => inWorkspace(cwd, (workspace) => cancel(workspace, trip)),
  text: (result) => renderActed("Cancelled the work paused by", result),
});
