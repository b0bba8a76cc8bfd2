import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { BIN } from "../project.ts";

export interface Launched {
  ms: number;
  stdout: string;
  stderr: string;
}

interface Options {
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Those that are no failure. */
  exitCodes?: number[];
}

/** Times one process, from its start until its output has been read. Any failure throws. */
export async function launch(
  cwd: string,
  [program = "", ...args]: readonly string[],
  { input, env, exitCodes = [0] }: Options = {},
): Promise<Launched> {
  const start = performance.now();
  const child = spawn(program, args, { cwd, env });
  child.stdin.end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const ms = performance.now() - start;
  if (!exitCodes.includes(status))
    throw new Error(`${args.join(" ").slice(0, 200)} exited ${status}: ${(stderr + stdout).slice(0, 600)}`);
  return { ms, stdout, stderr };
}

export const fieldworkWith = (...args: string[]): string[] => [process.execPath, BIN, "--json", ...args];
