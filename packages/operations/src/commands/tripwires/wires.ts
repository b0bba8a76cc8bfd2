import { catalogue } from "@fieldwork/safety/calibration/catalogue";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { renderCatalogue } from "../../render/index.ts";

export default operation({
  input: {},
  run: (_, { cwd }) => inWorkspace(cwd, (workspace) => catalogue(workspace)),
  text: (result) => renderCatalogue(result),
});
