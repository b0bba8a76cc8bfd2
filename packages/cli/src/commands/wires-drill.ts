import { drill } from "@fieldwork/safety/drill";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderTrip } from "../render/trips.ts";

export async function run({ cwd }: Context, wire: string): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => drill(workspace, wire));
  return {
    json,
    text: () => json.trips.map(renderTrip).join("\n"),
    failed: json.trips.some(({ failures }) => failures),
  };
}
