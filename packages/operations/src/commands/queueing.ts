import { FieldworkError } from "@fieldwork/core";
import type { QueueOptions } from "@fieldwork/queue/enqueue";
import { run } from "@fieldwork/runtime/run";
import { count, flag, option } from "../operation.ts";

export const remote = option("--remote <remote>", "the remote that the workers share (default: the current branch's)");
export const wait = count("--wait <seconds>", "stop waiting after this long with no worker (default: 60)");

/** With no URL, --queue takes the next word. Anything that could hold a password is judged later, and never repeated. */
export const notAUrl = (text: string): string | undefined =>
  /[:@]/.test(text) ? undefined : "It must be a redis:// URL. To use FIELDWORK_QUEUE, put --queue last.";

const heading = "On other machines:";

export const QUEUE = {
  queue: option("--queue [url]", "leave the work to the workers at this Redis (default: FIELDWORK_QUEUE)", {
    heading,
    complaint: notAUrl,
  }),
  detach: flag("--detach", "return as soon as it is queued", { heading }),
  wait: { ...wait, heading },
  remote: { ...remote, heading },
  yes: flag("-y, --yes", "queue it even if that publishes your uncommitted notes or unpushed commits", { heading }),
};

export const parts = count("--parts <n>", "split the field into this many parts (default: by its size)", { heading });

const NEED_A_QUEUE = ["parts", "detach", "wait", "remote", "yes"] as const;

/** What starts a run: this process, or the queue, whose client is loaded only then. */
export function runnerFor(flags: QueueOptions & { overrule?: boolean; env?: string[] }): typeof run {
  if (flags.queue === undefined) {
    const idle = NEED_A_QUEUE.find((name) => flags[name] !== undefined);
    if (idle) throw new FieldworkError("USAGE", `--${idle} has a meaning only with --queue.`);
    return run;
  }
  if (flags.overrule) {
    const message = "A worker takes nobody's word against a policy, so --overrule cannot be queued.";
    throw new FieldworkError("USAGE", message, { hint: "Run it here, without --queue." });
  }
  // A coding agent's own variables are its worker's to add, so only the person's are asked for.
  const { queue, parts, detach, wait, remote, yes, env } = flags;
  return async (workspace, options) => {
    const { enqueue } = await import("@fieldwork/queue/enqueue");
    return enqueue(workspace, { ...options, queue, parts, detach, wait, remote, yes, env, with: flags.with });
  };
}
