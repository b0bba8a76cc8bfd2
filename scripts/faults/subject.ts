import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

export const VICTIMS = ["engine", "git", "invocable", "all"] as const;
export type Victim = (typeof VICTIMS)[number];

/** A command that takes this long has hung, however busy the machine is. */
const HUNG_MS = 180_000;

interface Process {
  pid: number;
  parent: number;
  name: string;
  /** With its id, this tells it from a later process. */
  started: string;
}

function processOf(pid: number): Process | undefined {
  try {
    const [, name = "", rest = ""] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
    const fields = rest.split(" ");
    return /[ZX]/.test(fields[0] ?? "")
      ? undefined
      : { pid, parent: Number(fields[1]), name, started: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}

const isAlive = ({ pid, started }: Process): boolean => processOf(pid)?.started === started;

function kill(target: Process): boolean {
  try {
    return isAlive(target) && process.kill(target.pid, "SIGKILL");
  } catch {
    return false;
  }
}

/** One run of the binary. Nothing is ever killed but it and the processes below it. */
export class Subject {
  readonly child: ChildProcess;
  readonly ended: Promise<void>;
  stdout = "";
  stderr = "";
  /** The errors with which it answered calls. */
  readonly refusals: string[] = [];
  isOver = false;
  hasHung = false;
  /** The process stands still at each named step until this resolves. */
  onStep: (step: string) => Promise<void> = async () => undefined;
  readonly #orphans: Process[] = [];

  constructor(args: readonly string[], cwd: string, env: NodeJS.ProcessEnv) {
    this.child = spawn(process.execPath, args, { cwd, env, stdio: ["pipe", "pipe", "pipe", "pipe"] });
    const [stdin, stdout, stderr, probe] = this.child.stdio;
    stdout?.on("data", (data) => (this.stdout += data));
    stderr?.on("data", (data) => (this.stderr += data));
    for (const stream of [stdin, probe]) stream?.on("error", () => undefined);
    if (probe instanceof Duplex)
      createInterface({ input: probe })
        .on("line", (step) => this.onStep(step).finally(() => probe.write(".")))
        .on("error", () => undefined);
    const watchdog = setTimeout(() => {
      this.hasHung = true;
      this.kill("all");
    }, HUNG_MS);
    this.ended = new Promise((resolve) =>
      this.child.on("close", () => {
        clearTimeout(watchdog);
        this.isOver = true;
        resolve();
      }),
    );
  }

  /** Sends SIGKILL. Returns the names of the live processes that it hit. */
  kill(victim: Victim): string[] {
    const { pid, exitCode, signalCode } = this.child;
    const engine = pid !== undefined && exitCode === null && signalCode === null ? processOf(pid) : undefined;
    if (!engine) return [];
    const all = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && processOf(Number(name))) || []);
    const below = ({ pid }: Process): Process[] =>
      all.filter(({ parent }) => parent === pid).flatMap((each) => [each, ...below(each)]);
    const family = below(engine);
    this.#orphans.push(...family);
    const targets = {
      engine: [engine],
      all: [engine, ...family],
      git: family.filter(({ name }) => name === "git").flatMap((each) => [each, ...below(each)]),
      invocable: family.filter(({ name }) => name === engine.name),
    };
    return targets[victim].filter(kill).map(({ name }) => name);
  }

  /** Resolves to whether something came true before the process ended. */
  async until(isTrue: () => boolean): Promise<boolean> {
    while (!this.isOver) {
      if (isTrue()) return true;
      await sleep(20);
    }
    return false;
  }

  /** What outlived a kill is left to end by itself, as it would be on a user's machine. */
  async orphansEnded(): Promise<void> {
    for (const deadline = Date.now() + HUNG_MS; this.#orphans.some(isAlive); await sleep(20)) {
      if (Date.now() < deadline) continue;
      throw new Error(`These never ended: ${this.#orphans.filter(kill).map(({ name }) => name)}`);
    }
  }
}
