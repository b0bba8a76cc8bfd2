import { givenCommand } from "../given-command.ts";
import type { Context, Outcome } from "../outcome.ts";
import { type RunFlags, runToEnd } from "../running.ts";

export function run(context: Context, executable: string[], flags: RunFlags): Promise<Outcome> {
  return runToEnd(context, givenCommand(executable), flags);
}
