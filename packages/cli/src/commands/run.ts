import type { Context, Outcome } from "../outcome.ts";
import { type RunFlags, runToEnd } from "../running.ts";

export function run(context: Context, invocables: string[], flags: RunFlags): Promise<Outcome> {
  return runToEnd(context, invocables, flags);
}
