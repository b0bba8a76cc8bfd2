import { basename } from "node:path";
import type { Context, Outcome } from "../outcome.ts";
import { type RunFlags, runToEnd } from "../running.ts";

/** A coding agent may work for a long while. */
const TIMEOUT_MS = 3_600_000;

export function run(context: Context, executable: string[], flags: RunFlags): Promise<Outcome> {
  const name = basename(executable[0] ?? "");
  return runToEnd(context, { name, executable, mode: "files", timeoutMs: TIMEOUT_MS, inheritsInput: true }, flags);
}
