import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { withLock } from "@fieldwork/git";
import { KEPT_SETTINGS } from "./attempt.ts";
import type { Head, Job } from "./job.ts";
import type { Channel } from "./turn.ts";
import { JOB_VARIABLE } from "./work.ts";

/** Claude Code cuts a command's output at 30,000 characters. The rest is for what a batch says beside its requests. */
const ROOM = 28_000;
/** It also gives a command two minutes. */
const PATIENCE_MS = 90_000;

export interface Shell {
  /** Node, and this program. */
  launcher: { node: string; program: string };
  /** Whether a stored command may be started without being typed again. */
  mayRepeat(args: string[]): boolean;
  all?: boolean;
}

/** `fieldwork answer`, which can carry on a stored command. */
export function commandChannel({ launcher, mayRepeat, all }: Shell): Channel {
  return {
    room: all ? Infinity : ROOM,
    patienceMs: PATIENCE_MS,
    words: {
      send: `Then run \`fieldwork answer -\` with {"answers": [{"id": "<request's id>", "value": …}, …]} on standard input, as in a here-document (<<'EOF'), or name a file outside the repository that holds it.`,
      again: (job) => `Run \`fieldwork answer --job ${job}\`.`,
      rest: (job) =>
        `To read every open request in full, or to share them among subagents, send \`fieldwork answer --job ${job} --all --json\` to a file.`,
    },
    sees: () => true,
    async resume(job, { origin, env }) {
      if ("tool" in origin) return "Call the MCP tool `answer` to go on.";
      if (!mayRepeat(origin.args)) return "Give the same command again, since it needs the user's consent.";
      await withLock(job.path("starting"), () => start(job, launcher, origin, env));
      return undefined;
    },
  };
}

/** Returns once the process has the job, or has ended. */
async function start(
  job: Job,
  { node, program }: Shell["launcher"],
  { args, typedIn }: Extract<Head["origin"], { args: string[] }>,
  settings: Head["env"],
): Promise<void> {
  if (job.isAlive || job.result || job.open().length > 0) return;
  const input = existsSync(job.path("input")) ? openSync(job.path("input"), "r") : "ignore";
  const log = openSync(job.path("log"), "w");
  const kept = Object.entries(settings).filter(([name]) => KEPT_SETTINGS.includes(name));
  const child = spawn(node, [program, ...args], {
    cwd: typedIn,
    env: { ...process.env, ...Object.fromEntries(kept), FIELDWORK_MODEL: "agent", [JOB_VARIABLE]: job.id },
    stdio: [input, log, log],
    detached: true,
    windowsHide: true,
  });
  let hasEnded = false;
  for (const event of ["exit", "error"])
    child.once(event, () => {
      hasEnded = true;
    });
  child.unref();
  for (const file of [input, log]) if (typeof file === "number") closeSync(file);
  while (!hasEnded && !job.isAlive) await sleep(25);
}
