import { catalogue } from "@fieldwork/safety/catalogue";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderCatalogue } from "../render/wires.ts";

export async function run({ cwd }: Context): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => catalogue(workspace, "arm"));
  return {
    json,
    text: () => renderCatalogue(json, "brief"),
    failed: json.problems.length > 0 || json.wires.some(({ armed }) => !armed),
  };
}
