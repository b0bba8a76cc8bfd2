import { overrule } from "@fieldwork/engine/trips/acts";
import { inWorkspace } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";

export async function run({ cwd }: Context, trip: string, { reason }: { reason?: string }): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => overrule(workspace, trip, reason));
  return { json, text: () => renderActed("Overruled", json) };
}
