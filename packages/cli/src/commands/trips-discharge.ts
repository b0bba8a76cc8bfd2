import { type DischargeOptions, discharge } from "@fieldwork/engine/trips/discharge";
import type { Context, Outcome } from "../outcome.ts";
import { renderActed } from "../render/trips.ts";
import { withProgress } from "../running.ts";

export async function run(
  context: Context,
  trip: string,
  options: DischargeOptions & { model?: string },
): Promise<Outcome> {
  const json = await withProgress(context, (workspace, starter) =>
    discharge(workspace, trip, options, { ...starter, model: options.model }),
  );
  return { json, text: () => renderActed("Discharged", json) };
}
