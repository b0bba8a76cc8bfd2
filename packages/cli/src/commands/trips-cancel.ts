import { cancel } from "@fieldwork/engine/trips/investigation";
import { inWorkspace } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";

export async function run({ cwd }: Context, trip: string): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => cancel(workspace, trip));
  return { json, text: () => renderActed("Cancelled what was parked by", json) };
}
