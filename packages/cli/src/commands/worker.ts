import { plural } from "@fieldwork/core/plural";
import { runWorker, type WorkerEvent, type WorkerOptions } from "@fieldwork/queue/worker";
import { noticeOf, type RunEvent } from "@fieldwork/runtime/run";
import { type Context, type Outcome, print, printJson } from "../outcome.ts";
import { renderLog } from "../render/run.ts";
import { bold, dim, lines, yellow } from "../render/terminal.ts";
import { tripHeadline } from "../render/trips.ts";
import { BUNDLED, interruptibly, timeoutOf } from "../running.ts";

type Told = WorkerEvent | Extract<RunEvent, { type: "trip" }>;
type Flags = Omit<WorkerOptions, keyof typeof BUNDLED | "signal" | "onEvent" | "onWork"> & { timeout?: number };

export async function run(context: Context, flags: Flags): Promise<Outcome> {
  let parts = 0;
  const onWork = (event: Told): void => {
    if (event.type === "delivered") parts++;
    if (context.json) printJson(event);
    else print(process.stdout, render(event));
  };
  const onEvent = (event: RunEvent): void => {
    const message = noticeOf(event);
    if (message) onWork({ type: "notice", message });
    else if (event.type === "trip") onWork(event);
  };
  await interruptibly((signal) =>
    runWorker(context.cwd, { ...flags, ...BUNDLED, timeoutMs: timeoutOf(flags), signal, onEvent, onWork }),
  );
  return { json: { type: "stopped", parts }, text: () => `Stopped after ${plural(parts, "part")}.` };
}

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
