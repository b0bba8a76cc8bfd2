import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { BIN } from "../project.ts";

export interface Launched {
  ms: number;
  stdout: string;
  stderr: string;
  /** The most memory that the process itself held. */
  megabytes: number;
}

interface Options {
  input?: string;
  limitMs?: number;
  env?: NodeJS.ProcessEnv;
  /** Those that are no failure. */
  exitCodes?: number[];
}

export class TimedOut extends Error {
  constructor(limitMs: number) {
    super(`over ${limitMs / 1000} s`);
  }
}

const POLL_MS = 20;

/** The peak resident size of a live process, on Linux. */
export function peakMegabytes(pid: number | null | undefined): number {
  try {
    return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
  } catch {
    // It has ended, or this system does not say.
    return Number.NaN;
  }
}

/** Times one process, from its start until its output has been read. Any failure throws. */
export async function launch(
  cwd: string,
  [program = "", ...args]: readonly string[],
  { input, limitMs, env, exitCodes = [0] }: Options = {},
): Promise<Launched> {
  const start = performance.now();
  const child = spawn(program, args, { cwd, env, timeout: limitMs, killSignal: "SIGKILL" });
  child.stdin.end(input);
  let megabytes = Number.NaN;
  const poll = setInterval(() => {
    megabytes = peakMegabytes(child.pid) || megabytes;
  }, POLL_MS).unref();
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const ms = performance.now() - start;
  clearInterval(poll);
  if (child.killed && limitMs) throw new TimedOut(limitMs);
  if (!exitCodes.includes(status))
    throw new Error(`${args.join(" ").slice(0, 200)} exited ${status}: ${(stderr + stdout).slice(0, 600)}`);
  return { ms, stdout, stderr, megabytes };
}

export const fieldworkWith = (...args: string[]): string[] => [process.execPath, BIN, "--json", ...args];
