import type { ChildProcess } from "node:child_process";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, LIMITS } from "@fieldwork/core";
import { signalGroup } from "@fieldwork/git";
import spawn from "cross-spawn";
import { BASIC } from "./environment.ts";
import { outputPipes } from "./pipes.ts";

const LOG_TAIL = 4096;
const GRACE_MS = 1000;

export interface ProcessOptions {
  cwd: string;
  timeoutMs: number;
  variables: Record<string, string>;
  /** Names of further variables to pass on. */
  passed: readonly string[];
  inheritsInput?: boolean;
  /** It may write to `/dev/stdout` or `/dev/stderr`, and allowing for that costs a few milliseconds. */
  reopensOutput: boolean;
  confined: boolean;
}

/** An invocable's process, in a process group of its own so that whatever it starts ends with it. */
export class InvocableProcess {
  readonly stdin: Writable | null;
  readonly stdout: Readable;
  readonly #stderr: Readable;
  readonly #child: ChildProcess;
  /** Resolves when the process is gone. */
  readonly exited: Promise<void>;
  /** Why it failed; undefined while it has not. */
  failure: string | undefined;
  /** Whether we ended it. Nothing that it sent is served from then on. */
  stopped = false;
  /** The end of what it wrote to stderr. */
  log = "";
  /** When it last printed, on the clock of `performance`. */
  lastOutput = 0;
  #remainingMs: number;
  #resumedAt = 0;
  #pauses = 1;
  #timer: NodeJS.Timeout | undefined;
  readonly #leaving = new AbortController();
  readonly #timeoutMs: number;

  constructor([program = "", ...args]: readonly string[], launch: ProcessOptions) {
    const { cwd, timeoutMs, variables, passed, inheritsInput, reopensOutput, confined } = launch;
    const env = {
      ...Object.fromEntries([...BASIC, ...passed].map((name) => [name, process.env[name]])),
      ...variables,
    };
    const pipes = reopensOutput ? outputPipes() : [];
    const [out, err] = pipes;
    try {
      this.#child = spawn(program, args, {
        cwd,
        env,
        detached: process.platform !== "win32",
        stdio: [inheritsInput ? "inherit" : "pipe", out?.writer ?? "pipe", err?.writer ?? "pipe"],
      });
    } finally {
      for (const { writer } of pipes) closeSync(writer);
    }
    const [stdout, stderr] = [out?.reader ?? this.#child.stdout, err?.reader ?? this.#child.stderr];
    if (!stdout || !stderr) throw new Error("A process needs its output.");
    this.stdin = this.#child.stdin;
    this.stdout = stdout;
    this.#stderr = stderr;
    this.#timeoutMs = timeoutMs;
    this.#remainingMs = timeoutMs;
    this.#resume();
    // A process may exit without reading its replies.
    this.stdin?.on("error", () => undefined);
    let logged = 0;
    stderr.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-LOG_TAIL);
      this.lastOutput = performance.now();
      logged += text.length;
      if (logged > LIMITS.logBytes) this.stop(`flooded its log with more than ${LIMITS.logBytes / 2 ** 20} MB`);
    });
    this.exited = new Promise((resolve) => {
      const end = (failure: string | undefined): void => {
        this.failure ??= failure;
        // On Windows nothing leads from a process that has ended to those that it started.
        if (process.platform !== "win32") this.#signal("SIGKILL");
        this.#leaving.abort(new FieldworkError("DISPATCH_FAILED", "The dispatch has ended."));
        clearTimeout(this.#timer);
        resolve();
      };
      this.#child.on("error", (error) => end(`could not be started: ${error.message}`));
      this.#child.on("exit", (code, signal) => {
        // Bubblewrap reports a signal as a shell does.
        const relayed = confined
          ? Object.entries(constants.signals).find(([, number]) => 128 + number === code)?.[0]
          : undefined;
        const cause = signal ?? relayed;
        end(cause ? `was killed by ${cause}` : code === 0 ? undefined : `exited with code ${code}`);
      });
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** Aborted when the process is gone. */
  get gone(): AbortSignal {
    return this.#leaving.signal;
  }

  /** Waits for the rest of its log, which something that left its process group could otherwise hold open for ever. */
  async drain(): Promise<void> {
    const [stdin, stdout, stderr] = [this.stdin, this.stdout, this.#stderr];
    await this.exited;
    const closed = [stdout, stderr].map(
      (stream) => stream.closed || new Promise((resolve) => stream.once("close", resolve)),
    );
    await Promise.race([Promise.all(closed), sleep(GRACE_MS, undefined, { ref: false })]);
    for (const stream of [stdin, stdout, stderr]) stream?.destroy();
    const [, cause] = /^bwrap: (?:execvp )?(.*)/.exec(this.log) ?? [];
    if (cause && this.failure === "exited with code 1") this.failure = `could not be started: ${cause}`;
  }

  /** For a program that speaks no protocol: hands on what it prints, in whole lines, until it has ended. */
  async relay(onText: (text: string) => void): Promise<void> {
    this.stdin?.end();
    const rests = [this.stdout, this.#stderr].map((stream) => {
      const rest = { text: "" };
      stream.setEncoding("utf8").on("data", (text: string) => {
        this.lastOutput = performance.now();
        const whole = rest.text + text;
        const end = whole.length > 16 * LOG_TAIL ? whole.length : whole.lastIndexOf("\n");
        rest.text = whole.slice(end + 1);
        if (end >= 0) onText(whole.slice(0, end).replaceAll("\r", ""));
      });
      return rest;
    });
    await this.drain();
    for (const { text } of rests) onText(text);
    // The log was relayed already, so it is not repeated with the failure.
    this.log = "";
  }

  stop(reason: string): void {
    if (this.stopped) return;
    this.stopped = true;
    this.failure = this.gone.aborted ? (this.failure ?? reason) : reason;
    this.#signal("SIGTERM");
    this.stdout.destroy();
    setTimeout(() => this.#signal("SIGKILL"), GRACE_MS).unref();
  }

  /** Stops the clock while it waits for siblings, so that one that hangs fails alone. */
  async idle<T>(work: Promise<T>, anew: boolean): Promise<T> {
    if (this.#pauses++ === 0) {
      clearTimeout(this.#timer);
      this.#remainingMs -= performance.now() - this.#resumedAt;
    }
    try {
      return await work;
    } finally {
      if (anew) this.#remainingMs = this.#timeoutMs;
      this.#resume();
    }
  }

  #resume(): void {
    if (--this.#pauses > 0 || this.gone.aborted) return;
    this.#resumedAt = performance.now();
    const expire = (): void => this.stop(`timed out after ${this.#timeoutMs} ms`);
    if (this.#remainingMs > 0) this.#timer = setTimeout(expire, this.#remainingMs);
    else expire();
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.#child;
    // After the group was killed, its id may have been reused.
    if (pid !== undefined && !this.gone.aborted) signalGroup(pid, signal);
  }
}
