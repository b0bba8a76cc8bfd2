import { overrule } from "@fieldwork/safety/acts";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";

export async function run({ cwd }: Context, trip: string, { reason }: { reason?: string }): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => overrule(workspace, trip, reason));
  return { json, text: () => renderActed("Overruled", json) };
}
