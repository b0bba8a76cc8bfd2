import { resolve } from "node:path";
import { depositIncident } from "@fieldwork/safety/incident";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";

export async function run(
  { cwd }: Context,
  what: string,
  { wire, evidence }: { wire?: string; evidence?: string },
): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) =>
    depositIncident(workspace, what, { wire, evidence: evidence && resolve(cwd, evidence) }),
  );
  const text = (): string =>
    wire
      ? `It is now a calibration case of ${wire}.`
      : "It is on the blind-spot map, and counts against coverage until a wire trips on its evidence.";
  return { json, text };
}
