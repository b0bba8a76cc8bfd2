import { FieldworkError } from "@fieldwork/core/errors";
import { plural } from "@fieldwork/core/plural";
import type { QueueOptions } from "@fieldwork/queue/enqueue";
import { type RunResult, run } from "@fieldwork/runtime/run";
import { lines, yellow } from "./render/terminal.ts";

const NEED_A_QUEUE = ["parts", "detach", "wait", "remote", "yes"] as const;

/** What starts a run: this process, or the queue, whose client is loaded only then. */
export function runnerFor(flags: QueueOptions & { overrule?: boolean; env?: string[] }): typeof run {
  if (flags.queue === undefined) {
    const idle = NEED_A_QUEUE.find((flag) => flags[flag] !== undefined);
    if (idle) throw new FieldworkError("USAGE", `--${idle} has a meaning only with --queue.`);
    return run;
  }
  if (flags.overrule)
    throw new FieldworkError(
      "USAGE",
      "A worker takes nobody's word against a policy, so --overrule cannot be queued.",
      {
        hint: "Run it here, without --queue.",
      },
    );
  // A coding agent's own variables are its worker's to add, so only the person's are asked for.
  const { queue, parts, detach, wait, remote, yes, env } = flags;
  return async (workspace, options) => {
    const { enqueue } = await import("@fieldwork/queue/enqueue");
    return enqueue(workspace, { ...options, queue, parts, detach, wait, remote, yes, env, with: flags.with });
  };
}

export function renderQueued({ run: { id, field, queue }, notices }: RunResult): string {
  return lines(
    `Queued run ${id} on ${field}, in ${plural(queue?.parts ?? 1, "part")}.`,
    ...notices.map(yellow),
    `Next: fieldwork collect ${id}`,
  );
}
