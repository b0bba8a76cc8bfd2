import { plural } from "@fieldwork/core";
import { runWorker, type WorkerEvent } from "@fieldwork/queue/worker";
import type { RunEvent } from "@fieldwork/runtime/live-run";
import { noticeOf } from "@fieldwork/runtime/run";
import { installed } from "../../installation.ts";
import { count, flag, list, operation, option, type Person } from "../../operation.ts";
import { bold, dim, lines, renderLog, tripHeadline, yellow } from "../../render/index.ts";
import { remote } from "../queueing.ts";
import { timeoutOf } from "../running.ts";

type Told = WorkerEvent | Extract<RunEvent, { type: "trip" }>;

const heading = "What a queued run may ask for:";

export default operation({
  example: "worker --queue redis://localhost:6379 --trust main",
  details:
    "A worker does one job at a time, so start several to do more. It works in a clone under .fieldwork/workers/, which you can delete while no worker runs. Ctrl-C returns its job to the queue. A job that its options do not allow is left to other workers, and fails if all decline. Several repositories can share one Redis.",
  input: {
    queue: option("--queue <url>", "the Redis to take jobs from (default: FIELDWORK_QUEUE)"),
    trust: option(
      "--trust <branch>",
      "run only this branch's programs, wires and policies (default: the remote's default)",
    ),
    remote,
    lease: count("--lease <seconds>", "how long a silent worker keeps its job (default: 30)"),
    confine: flag("--no-confine", "run your own programs with no sandbox, so that they can reach the worker's files"),
    transcripts: flag("--transcripts", "also push what agents said to each other"),
    with: list("--with <executor>", "this coding agent: claude or codex", { heading }),
    env: list("--env <name>", "this environment variable of the worker's", { heading }),
    path: list("--path <path>", "changes to this file or folder of code", { heading }),
    talk: flag("--talk", "conversations between agents", { heading }),
    timeout: count("--timeout <seconds>", "a timeout of up to this long (default: 3600)", { heading }),
  },
  async run(flags, person: Person) {
    let parts = 0;
    const onWork = (event: Told): void => {
      if (event.type === "delivered") parts++;
      if (person.json) person.printJson(event);
      else person.print(render(event));
    };
    const onEvent = (event: RunEvent): void => {
      const message = noticeOf(event);
      if (message) onWork({ type: "notice", message });
      else if (event.type === "trip") onWork(event);
    };
    const options = { ...flags, ...installed(), model: person.model, timeoutMs: timeoutOf(flags.timeout) };
    await person.interruptibly((signal) => runWorker(person.cwd, { ...options, signal, onEvent, onWork }));
    return { type: "stopped", parts };
  },
  text: ({ parts }) => `Stopped after ${plural(parts, "part")}.`,
});

function render(event: Told): string {
  switch (event.type) {
    case "ready":
      return `${bold(`Worker ${event.worker}`)} takes jobs from ${event.queue}. It trusts ${event.remote}/${event.trusts}, and its model is ${event.model}. ${dim("(Ctrl-C stops)")}`;
    case "started":
      return `${event.run}: started part ${event.part} of ${event.of}.`;
    case "delivered":
      if (event.refusal) return yellow(`${event.run}: part ${event.part} ${event.refusal}`);
      return lines(
        `${event.run}: pushed part ${event.part}.`,
        ...event.dispatches.map(({ invocable, status, commits, reason, log }) =>
          lines(`  ${invocable} ${reason ?? status}, ${plural(commits, "commit")}`, log && renderLog(log)),
        ),
      );
    case "unwanted":
      return dim(`${event.run}: part ${event.part} is done already, or no longer asked for.`);
    case "closed":
      return `${event.run}: pushed the whole run.`;
    case "trip":
      return tripHeadline(event.trip);
    case "notice":
      return yellow(event.message);
  }
}
