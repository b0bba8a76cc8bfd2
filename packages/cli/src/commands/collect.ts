import { collect } from "@fieldwork/queue/collect";
import type { Context, Outcome } from "../outcome.ts";
import { runOutcome, withProgress } from "../running.ts";

type Flags = Omit<Parameters<typeof collect>[2], "signal" | "onEvent">;

export function run(context: Context, name: string | undefined, flags: Flags): Promise<Outcome> {
  return withProgress(context, async (workspace, starter, told) =>
    runOutcome(await collect(workspace, name, { ...flags, ...starter }), told),
  );
}
