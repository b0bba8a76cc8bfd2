import { type ChildProcessWithoutNullStreams, type SpawnSyncReturns, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { FieldworkError } from "@fieldwork/core";
import { signalGroup } from "./process-group.ts";

/** A hook's environment names its own repository and index. Ours are found from the folder instead. */
const LOCATION_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|\w+_PATHSPECS)$/;

/** This process's environment, for a child that is to find its repository from its folder. */
export const unlocatedEnv = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATION_VARIABLES.test(name)));

/** Settings of the user's under which git would misread what we give it, or give up on what we ask. */
const OVERRIDES = Object.entries({
  "i18n.commitEncoding": "UTF-8",
  "i18n.logOutputEncoding": "UTF-8",
  "core.quotePath": "false",
  // With `core.autocrlf`, it refuses each file that we write with line feeds.
  "core.safecrlf": "false",
});

/** Git's messages are sometimes its only answer, so they are asked for in English. Hooks keep the rest of the locale. */
function predictableEnv(): NodeJS.ProcessEnv {
  const env = unlocatedEnv();
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of OVERRIDES)
    Object.assign(env, { [`GIT_CONFIG_KEY_${count}`]: key, [`GIT_CONFIG_VALUE_${count++}`]: value });
  return { ...env, GIT_CONFIG_COUNT: String(count), LANGUAGE: "en" };
}

export interface GitOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Keeps Ctrl-C in the terminal from reaching git, for work that must finish while we wind down. */
  detached?: boolean;
  /** Ends a detached git after this long, with whatever it has started. */
  timeoutMs?: number;
}

export interface GitResult {
  status: number;
  stdout: string;
  stderr: string;
}

/** A git that was killed has not answered, so its end must never be read as "no" or "absent". */
export class GitKilled extends FieldworkError {
  constructor(args: readonly string[], signal: string) {
    super("GIT_FAILED", `git ${commandIn(args)} was killed by ${signal}.`, { hint: "Repeat this command." });
  }
}

/** System git, run in one folder. Arguments never pass through a shell. */
export class Git {
  readonly #env = predictableEnv();

  constructor(readonly cwd: string) {}

  spawn(args: readonly string[], { env, detached }: GitOptions = {}): ChildProcessWithoutNullStreams {
    const child = spawn("git", args, { cwd: this.cwd, env: { ...this.#env, ...env }, detached, windowsHide: true });
    // Git may exit before it has read its input; its exit status says why.
    child.stdin.on("error", () => undefined);
    return child;
  }

  /** Runs git and reports how it ended, for callers to whom a failure is an answer. */
  attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = this.spawn(args, options);
      const { timeoutMs } = options;
      const timer = timeoutMs && setTimeout(() => child.pid && signalGroup(child.pid, "SIGTERM"), timeoutMs).unref();
      child.on("exit", () => clearTimeout(timer));
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.stdout.on("data", (data: Buffer) => stdout.push(data));
      child.stderr.on("data", (data: Buffer) => stderr.push(data));
      child.on("error", (cause) =>
        reject(
          new FieldworkError("GIT_FAILED", `Could not run git: ${cause.message}`, {
            hint: "Install git 2.38 or later.",
            cause,
          }),
        ),
      );
      child.on("close", (status, signal) => {
        if (status === null) reject(new GitKilled(args, String(signal)));
        else resolve({ status, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() });
      });
      child.stdin.end(options.input);
    });
  }

  /** Runs git, and returns its output without the last line break. */
  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.status !== 0) throw gitFailure(args, result);
    return result.stdout.replace(/\n$/, "");
  }

  /** For a command whose output is a list of NUL-terminated fields. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split("\0").slice(0, -1);
  }

  /** Git's output in pieces as it arrives. A failure is thrown after the last. */
  async *stream(args: readonly string[], options: GitOptions): AsyncGenerator<Buffer> {
    const child = this.spawn(args, options);
    const ended = Promise.all([once(child, "close"), text(child.stderr)]);
    child.stdin.end(options.input);
    yield* child.stdout;
    const [[status], stderr] = await ended;
    if (status !== 0) throw gitFailure(args, { status, stdout: "", stderr });
  }

  /** Blocks, so that a plan that needs a file's bytes stays one uninterrupted step. */
  blobSync(name: string): Buffer | undefined {
    const { status, signal, stdout } = this.#runSync(["cat-file", "blob", name]);
    if (signal) throw new GitKilled(["cat-file"], signal);
    return status === 0 ? stdout : undefined;
  }

  hasRefSync(ref: string): boolean {
    return this.#runSync(["show-ref", "--verify", "--quiet", ref]).status === 0;
  }

  /** Every value of a key in git's configuration, the one that counts last. */
  configSync(key: string): string[] {
    return this.#runSync(["config", "-z", "--get-all", key]).stdout?.toString().split("\0").slice(0, -1) ?? [];
  }

  /** The paths, from the top, that the index holds as symlinks. */
  linksSync(pathspecs: readonly string[]): string[] {
    const entries = String(this.#runSync(["ls-files", "--stage", "--full-name", "-z", "--", ...pathspecs]).stdout);
    return entries.split("\0").flatMap((entry) => /^120000 [^\t]*\t(.*)/s.exec(entry)?.[1] ?? []);
  }

  /** The given strings that some file of a commit holds. They go in by a pipe, so that no process list shows them. */
  findSync(commit: string, strings: readonly string[]): Set<string> {
    const args = ["grep", "--no-color", "--no-line-number", "--no-column", "-haoF", "-f", "-", commit, "--"];
    return new Set(String(this.#runSync(args, `${strings.join("\n")}\n`).stdout).split("\n"));
  }

  #runSync(args: readonly string[], input?: string): SpawnSyncReturns<Buffer> {
    return spawnSync("git", args, { cwd: this.cwd, env: this.#env, input, maxBuffer: Infinity });
  }
}

/** Arguments that give one git command these `key=value` settings. */
export const configArgs = (...settings: string[]): string[] => settings.flatMap((setting) => ["-c", setting]);

/** The subcommand among git's arguments. */
export function commandIn(args: readonly string[]): string | undefined {
  return args.find((arg, at) => /^[a-z][a-z-]*$/.test(arg) && args[at - 1] !== "-C");
}

export function gitFailure(args: readonly string[], { stdout, stderr }: GitResult): FieldworkError {
  return new FieldworkError("GIT_FAILED", `git ${commandIn(args)} failed: ${(stderr || stdout).trim()}`);
}
