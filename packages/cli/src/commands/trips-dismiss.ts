import { dismiss } from "@fieldwork/safety/acts";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";

export async function run({ cwd }: Context, trip: string): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => dismiss(workspace, trip));
  return { json, text: () => renderActed("Dismissed the notice of", json) };
}
