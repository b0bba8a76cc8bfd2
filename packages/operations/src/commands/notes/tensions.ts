import { tensions } from "@fieldwork/workspace/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { lines, renderEvidence, wrapped } from "../../render/index.ts";
import { at } from "../options.ts";

export default operation({
  example: "tensions --at last",
  input: { at },
  run: (options, { cwd }) => inWorkspace(cwd, (workspace) => tensions(workspace, options)),
  text: ({ tensions }) =>
    tensions
      .map(({ why, evidence }) => lines(wrapped("", why ?? "No reason was given."), renderEvidence(evidence, "  ")))
      .join("\n\n") || "No conflict is marked. `fieldwork findings` also lists those that wait for review.",
});
