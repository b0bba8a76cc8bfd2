import { drill } from "@fieldwork/safety/calibration/drill";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { renderTrip } from "../../render/index.ts";

export default operation({
  example: "wires drill livelock",
  input: { wire: argument("<wire>") },
  run: ({ wire }, { cwd }) => inWorkspace(cwd, (workspace) => drill(workspace, wire)),
  text: ({ trips }) => trips.map(renderTrip).join("\n"),
  failed: ({ trips }) => trips.some(({ failures }) => failures),
});
