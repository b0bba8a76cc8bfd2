import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { LIMITS } from "@fieldwork/core/limits";

/** Enough to find and run a program, and nothing that could hold a credential. */
const INHERITED = ["PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "SystemRoot", "PATHEXT", "TEMP"];
const LOG_TAIL = 4096;
const GRACE_MS = 1000;

/** An invocable's process, in a process group of its own so that whatever it starts ends with it. */
export class InvocableProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves when the process is gone. */
  readonly exited: Promise<void>;
  /** Why it failed; undefined while it has not. */
  failure: string | undefined;
  /** Whether we ended it. Nothing that it sent is served from then on. */
  stopped = false;
  /** The end of what it wrote to stderr. */
  log = "";
  #remainingMs: number;
  #resumedAt = 0;
  #pauses = 1;
  #timer: NodeJS.Timeout | undefined;
  #gone = false;
  readonly #timeoutMs: number;

  constructor([program = "", ...args]: readonly string[], dispatch: string, cwd: string, timeoutMs: number) {
    const env = {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      FIELDWORK_DISPATCH: dispatch,
    };
    const detached = process.platform !== "win32";
    this.child = spawn(program === "node" ? process.execPath : program, [...args, dispatch], { cwd, env, detached });
    this.#timeoutMs = timeoutMs;
    this.#remainingMs = timeoutMs;
    this.#resume();
    // A process may exit without reading its replies.
    this.child.stdin.on("error", () => undefined);
    let logged = 0;
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-LOG_TAIL);
      logged += text.length;
      if (logged > LIMITS.logBytes) this.stop(`flooded its log with more than ${LIMITS.logBytes / 2 ** 20} MB`);
    });
    this.exited = new Promise((resolve) => {
      const end = (failure: string | undefined): void => {
        this.failure ??= failure;
        this.#signal("SIGKILL");
        this.#gone = true;
        clearTimeout(this.#timer);
        resolve();
      };
      this.child.on("error", (error) => end(`could not be started: ${error.message}`));
      this.child.on("exit", (code, signal) =>
        end(signal ? `was killed by ${signal}` : code === 0 ? undefined : `exited with code ${code}`),
      );
    });
  }

  stop(reason: string): void {
    if (this.stopped) return;
    this.stopped = true;
    this.failure = this.#gone ? (this.failure ?? reason) : reason;
    this.#signal("SIGTERM");
    this.child.stdout.destroy();
    setTimeout(() => this.#signal("SIGKILL"), GRACE_MS).unref();
  }

  /** Stops the clock while it waits for siblings, so that one that hangs fails alone. */
  async idle<T>(work: Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) {
      clearTimeout(this.#timer);
      this.#remainingMs -= performance.now() - this.#resumedAt;
    }
    try {
      return await work;
    } finally {
      this.#resume();
    }
  }

  #resume(): void {
    if (--this.#pauses > 0 || this.#gone) return;
    this.#resumedAt = performance.now();
    const expire = (): void => this.stop(`timed out after ${this.#timeoutMs} ms`);
    if (this.#remainingMs > 0) this.#timer = setTimeout(expire, this.#remainingMs);
    else expire();
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    // Once the group has been swept, its number may be somebody else's.
    if (pid === undefined || this.#gone) return;
    try {
      process.kill(process.platform === "win32" ? pid : -pid, signal);
    } catch {
      // The group is already empty.
    }
  }
}
