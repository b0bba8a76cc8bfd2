import { resume } from "@fieldwork/safety/investigation";
import type { Context, Outcome } from "../outcome.ts";
import { runOutcome, withProgress } from "../running.ts";

export function run(context: Context, trip: string, { model }: { model?: string }): Promise<Outcome> {
  return withProgress(context, async (workspace, starter, told) =>
    runOutcome(await resume(workspace, trip, { ...starter, model }), told),
  );
}
