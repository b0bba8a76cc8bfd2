import { readdirSync } from "node:fs";
import { totalmem } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { FieldworkError, messageOf } from "@fieldwork/core/errors";
import type { QueueOptions } from "@fieldwork/queue/enqueue";
import type { RunOptions, RunResult } from "@fieldwork/runtime/run";
import type { Starter } from "@fieldwork/safety/rerun";
import { inWorkspace, type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "./outcome.ts";
import { renderQueued, runnerFor } from "./queueing.ts";
import { isForPerson } from "./render/conduct.ts";
import { Progress } from "./render/progress.ts";
import { renderRun } from "./render/run.ts";

const beside = (file: string): string => join(dirname(fileURLToPath(import.meta.url)), file);

const MEMORY_MB = Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20);
/** A built-in holds a whole field, which Node's own limit of 2 or 4 GB would cut short on a machine that has more. */
const HEAP = [`--max-old-space-size=${Math.floor(0.75 * MEMORY_MB)}`];

/** The bundle puts each built-in invocable, and the typed client, in a file beside this one. */
export const BUNDLED = {
  builtIns: Object.fromEntries(
    readdirSync(beside("invocables")).map((file) => [
      basename(file, ".js"),
      ["node", ...HEAP, beside(`invocables/${file}`)],
    ]),
  ),
  engine: beside("fieldwork.cjs"),
  client: pathToFileURL(beside("client.js")).href,
};

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Lets `work` wind down on Ctrl-C, instead of dying with its work half recorded. */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(interruption.signal);
  } catch (cause) {
    if (!interruption.signal.aborted) throw cause;
    // Ctrl-C reaches our git commands too, which then fail without a word.
    const hint = /failed: $/.test(messageOf(cause)) ? undefined : messageOf(cause);
    throw new FieldworkError("DISPATCH_FAILED", "It was interrupted.", { hint, cause });
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

export type RunFlags = Pick<
  RunOptions,
  "field" | "read" | "write" | "model" | "env" | "confine" | "as" | "instruction" | "remember" | "talk"
> &
  QueueOptions & {
    timeout?: number;
    path?: string[];
    guideline?: string[];
  };

/** Does something that may start a run, with its progress on show and Ctrl-C heeded. */
export async function withProgress<T>(
  { cwd }: Context,
  work: (workspace: Workspace, starter: Starter, told: ReadonlySet<string>) => Promise<T>,
): Promise<T> {
  const progress = new Progress();
  try {
    return await interruptibly((signal) =>
      inWorkspace(cwd, (workspace) =>
        work(workspace, { ...BUNDLED, signal, onEvent: progress.onEvent }, progress.told),
      ),
    );
  } finally {
    progress.close();
  }
}

/** `told` are the notices that were shown while it ran. */
export function runOutcome(json: RunResult, told: ReadonlySet<string>): Outcome {
  if (json.run.status === "running") return { json, text: () => renderQueued(json) };
  return {
    json,
    text: () => renderRun({ ...json, notices: json.notices.filter((notice) => !told.has(notice)) }),
    failed: json.run.status !== "completed" || json.trips.length > 0 || json.dispatches.some(isForPerson),
  };
}

export const timeoutOf = ({ timeout }: Pick<RunFlags, "timeout">): number | undefined =>
  timeout ? Math.min(timeout * 1000, 2 ** 31 - 1) : undefined;

export function runToEnd(context: Context, invocables: RunOptions["invocables"], flags: RunFlags): Promise<Outcome> {
  const [timeoutMs, run] = [timeoutOf(flags), runnerFor(flags)];
  return withProgress(context, async (workspace, starter, told) => {
    const paths = flags.path?.map((path) => workspacePath(workspace, path));
    // A definition is written from the workspace, and a command line from where the person is.
    const folder = Array.isArray(invocables) ? undefined : workspacePath(workspace, ".");
    return runOutcome(
      await run(workspace, { ...flags, ...starter, invocables, timeoutMs, paths, folder, guidelines: flags.guideline }),
      told,
    );
  });
}
