import { drill } from "@fieldwork/safety/calibration/drill";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { argument } from "../../parameters.ts";
import { renderTrip } from "../../render/trips.ts";

export default operation({
  example: "wires drill livelock",
  input: { wire: argument("<wire>") },
  run: ({ wire }, { cwd }) => inWorkspace(cwd, (workspace) => drill(workspace, wire)),
  text: ({ trips }) => trips.map(renderTrip).join("\n"),
  failed: ({ trips }) => trips.some(({ failures }) => failures),
});
