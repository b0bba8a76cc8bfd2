import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import crossSpawn from "cross-spawn";
import { parseAsList } from "../json.ts";
import { TransportFailure } from "../transport.ts";

const MAX_OUTPUT_CHARS = 16 * 1024 * 1024;
/** How long a pipe may stay open after the exit, held by something that left the process group. */
const LINGER_MS = 1000;

export interface ModelCommand {
  program: string;
  /** The npm package that provides it. */
  from: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  input: string;
}

export interface CommandOutput {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a command in an empty folder. `prepare` gets a private folder beside it, for the files that it names. */
export async function runInScratch(
  prepare: (own: string) => Promise<ModelCommand>,
  signal: AbortSignal,
): Promise<CommandOutput> {
  const scratch = await mkdtemp(join(tmpdir(), "fieldwork-model-"));
  try {
    const [cwd, own] = [join(scratch, "empty"), join(scratch, "own")];
    await Promise.all([mkdir(cwd), mkdir(own)]);
    return await run(await prepare(own), cwd, signal);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

function run(
  { program, from, args, env, input }: ModelCommand,
  cwd: string,
  signal: AbortSignal,
): Promise<CommandOutput> {
  signal.throwIfAborted();
  const grouped = process.platform !== "win32";
  // FIELDWORK_NESTED tells our own agent hooks that this session is ours, should any of them run after all.
  const child = crossSpawn.spawn(program, args, {
    cwd,
    env: { ...env, PWD: cwd, FIELDWORK_NESTED: "1" },
    detached: grouped,
  });
  const output = { stdout: "", stderr: "" };
  let failure: TransportFailure | undefined;
  let linger: NodeJS.Timeout | undefined;

  const kill = (): void => {
    try {
      if (child.pid === undefined) return;
      if (grouped) process.kill(-child.pid, "SIGKILL");
      // Ending only the `cmd.exe` around a `.cmd` would leave the program itself running.
      else if (child.exitCode === null) crossSpawn.sync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
    } catch {
      // The group has already ended.
    }
  };
  signal.addEventListener("abort", kill);
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text: string) => {
      if (failure) return;
      output[name] += text;
      if (output[name].length <= MAX_OUTPUT_CHARS) return;
      failure = new TransportFailure("refused", `\`${program}\` flooded its output`);
      kill();
    });
  // It may exit before it has read its input; its output says why.
  child.stdin.on("error", () => undefined).end(input);
  child.on("error", (error: NodeJS.ErrnoException) => {
    const cause = error.code === "ENOENT" ? "is not on the PATH" : `could not be started (${error.code})`;
    failure = new TransportFailure("lasting", `\`${program}\` ${cause}`, `Install it: npm install -g ${from}`);
  });
  child.on("exit", () => {
    kill();
    linger = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, LINGER_MS);
  });
  return new Promise((resolve, reject) =>
    child.on("close", (status) => {
      clearTimeout(linger);
      signal.removeEventListener("abort", kill);
      if (signal.aborted || failure) reject(signal.reason ?? failure);
      else resolve({ status, ...output });
    }),
  );
}

/** The lines of an output that are JSON. Wrappers and warnings may print others among them. */
export function jsonLines({ stdout }: CommandOutput): unknown[] {
  return stdout.split("\n").flatMap(parseAsList);
}

/** The failure of a command that gave no result. Unless it was killed, it most likely rejected its arguments. */
export function noResultFailure(
  program: string,
  tested: string,
  { status, stderr, stdout }: CommandOutput,
): TransportFailure {
  const said = (stderr || stdout).replace(/^WARNING:.*$/gm, "").trim();
  return status === null
    ? new TransportFailure("busy", `\`${program}\` was killed`)
    : new TransportFailure(
        "lasting",
        `\`${program}\` exited with code ${status} and no result: ${said}`,
        `Version ${tested} is known to work.`,
      );
}
