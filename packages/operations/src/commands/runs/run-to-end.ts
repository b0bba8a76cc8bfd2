import type { QueueOptions } from "@fieldwork/queue/enqueue";
import type { RunOptions } from "@fieldwork/runtime/run";
import { workspacePath } from "@fieldwork/workspace/workspace";
import { count, type InputOf, list, type Outcome, option, type Person } from "../../operation.ts";
import { AGENT, GRANTS } from "../options.ts";
import { runnerFor } from "../queueing.ts";
import { runOutcome, timeoutOf, withProgress } from "../running.ts";

export const RUN = {
  field: option("--field <field>", "the field or folder that may be read and written (default: the only field)"),
  ...GRANTS,
  ...AGENT,
  instruction: option("--instruction <text>", "what is asked of it"),
  path: list("--path <path>", "a file or folder of code that may be changed in a private checkout"),
  timeout: count("--timeout <seconds>", "stop each program after this long"),
};

export function runToEnd(
  person: Person,
  invocables: RunOptions["invocables"],
  flags: InputOf<typeof RUN> & QueueOptions,
): Promise<Outcome> {
  const [timeoutMs, run] = [timeoutOf(flags.timeout), runnerFor(flags)];
  return withProgress(person, async (workspace, starter, told) => {
    const paths = flags.path?.map((path) => workspacePath(workspace, path));
    // A definition's paths start at the workspace, and those of a command line where the person is.
    const folder = Array.isArray(invocables) ? undefined : workspacePath(workspace, ".");
    return runOutcome(await run(workspace, { ...flags, ...starter, invocables, timeoutMs, paths, folder }), told);
  });
}
