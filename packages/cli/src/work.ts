import { JOB_VARIABLE, Work } from "@fieldwork/mailbox/work";
import type { Outcome } from "@fieldwork/operations/operation";
import type { Person } from "@fieldwork/operations/person";
import { printOutcome } from "./terminal/output.ts";

/** Some coding agents type their commands in a real terminal. */
const AGENT_VARIABLES = ["CLAUDECODE", "CODEX_THREAD_ID", "CURSOR_AGENT"];

/** Performs a command and prints how it ended, which with `--model agent` may be a batch of requests. */
export async function performCommand(args: string[], person: Person, perform: () => Promise<Outcome>): Promise<number> {
  const job = process.env[JOB_VARIABLE];
  // The commands that this one starts are no part of its job.
  delete process.env[JOB_VARIABLE];
  const isAttended = person.canAsk() && !AGENT_VARIABLES.some((name) => process.env[name]);
  const manner = job ? "background" : isAttended ? "terminal" : "typed";
  const work = new Work({ cwd: person.cwd, args, typedIn: process.cwd() }, manner, job);
  Work.current = work;
  if (job) {
    // Its log is passed on with its result, when progress is of no more interest.
    person.statusLines = () => ({
      rows: new Map(),
      print: person.tell,
      announce: () => undefined,
      close: () => undefined,
    });
    person.withStatus = (shown) => shown(() => undefined);
    const attempt = await work.useAgent();
    await attempt.claim();
    attempt.requireFinished();
  }
  const [ending] = await Promise.allSettled([perform()]);
  if (work.attempt) return (await import("./agent-job.ts")).conclude(work, work.attempt, ending, person);
  if (ending.status === "rejected") throw ending.reason;
  return printOutcome(ending.value, person);
}
