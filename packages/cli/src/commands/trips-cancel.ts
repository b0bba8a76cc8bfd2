import { cancel } from "@fieldwork/safety/investigation";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";

export async function run({ cwd }: Context, trip: string): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => cancel(workspace, trip));
  return { json, text: () => renderActed("Cancelled what was parked by", json) };
}
