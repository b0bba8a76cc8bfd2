import { resolve } from "node:path";
import { depositIncident } from "@fieldwork/safety/calibration/incident";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation, option } from "../../operation.ts";

export default operation({
  example: 'wires incident "An agent emptied a note"',
  details:
    "Without --wire, `fieldwork wires` lists the fault as a blind spot. If you give --evidence, it counts as caught once a wire trips on that evidence.",
  input: {
    what: argument("<what>"),
    evidence: option("--evidence <file>", "a trace, or evidence as a report shows it"),
    wire: option("--wire <wire>", "make it a case for this wire, which must trip on it"),
  },
  run: ({ what, wire, evidence }, { cwd }) =>
    inWorkspace(cwd, (workspace) =>
      depositIncident(workspace, what, { wire, evidence: evidence && resolve(cwd, evidence) }),
    ),
  text: (_, { wire }) =>
    wire
      ? `It is now a calibration case of ${wire}.`
      : "Recorded. `fieldwork wires` lists it as a blind spot until a wire trips on its evidence.",
});
