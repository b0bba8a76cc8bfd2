import { basename } from "node:path";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { RunResult } from "@fieldwork/runtime/run";
import type { StartOptions } from "@fieldwork/safety/resolution/rerun";
import { inWorkspace, type Workspace } from "@fieldwork/workspace/workspace";
import { installed } from "../installation.ts";
import { Outcome, type Person } from "../operation.ts";
import { isForPerson, renderQueued, renderRun } from "../render/index.ts";
import { withModel } from "./progress.ts";

/** A coding agent may work for a long while. */
const COMMAND_TIMEOUT_MS = 3_600_000;

/** A command line of the person's, as an invocable that works in a private checkout. */
export function givenCommand(executable: string[]): Invocable {
  const name = basename(executable[0] ?? "");
  return { name, executable, mode: "files", timeoutMs: COMMAND_TIMEOUT_MS, inheritsInput: true };
}

export const timeoutOf = (seconds: number | undefined): number | undefined =>
  seconds ? Math.min(seconds * 1000, 2 ** 31 - 1) : undefined;

/** Does something that may start a run, with its progress on show and Ctrl-C heeded. */
export function withProgress<T>(
  person: Person,
  work: (workspace: Workspace, starter: StartOptions, told: ReadonlySet<string>) => Promise<T>,
): Promise<T> {
  return withModel(person, ({ model }, { onEvent, told }) =>
    person.interruptibly((signal) =>
      inWorkspace(person.cwd, (workspace) => work(workspace, { ...installed(), model, signal, onEvent }, told)),
    ),
  );
}

/** `told` are the notices that were shown while it ran. */
export function runOutcome(result: RunResult, told: ReadonlySet<string>): Outcome {
  const { run, notices, trips, dispatches } = result;
  if (run.status === "running") return new Outcome(result, () => renderQueued(result));
  const text = (): string => renderRun({ ...result, notices: notices.filter((notice) => !told.has(notice)) });
  return new Outcome(result, text, run.status !== "completed" || trips.length > 0 || dispatches.some(isForPerson));
}
