import { type ChildProcess, spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, jsonIn } from "@fieldwork/core";
import { cancellableRuns } from "@fieldwork/runtime/cancelling";
import { requireNotAgent } from "@fieldwork/workspace/models/backend";
import * as z from "zod";
import type { Canvas } from "./canvas.ts";

const POLL_MS = 25;

const printed = z.union([
  z.object({ run: z.object({ id: z.string() }) }),
  z.object({ error: z.object({ message: z.string(), hint: z.string() }) }),
]);

/** Starts runs as commands of their own, so that a run's work never holds up the page. */
export class RunSpawner {
  readonly #children = new Map<ChildProcess, Promise<string>>();

  constructor(
    private readonly canvas: Canvas,
    private readonly model: string | undefined,
    private readonly engine: string,
  ) {}

  /** Resolves to the run's id once it has begun. What the page sent goes only into `options` and `operands`. */
  async start(command: string, options: Record<string, string | number>, operands: string[]): Promise<string> {
    const { repository, journals, workspace } = this.canvas;
    requireNotAgent(workspace, this.model, "A run from the canvas");
    const flags = Object.entries({ ...options, ...(this.model && { model: this.model }) });
    const args = [this.engine, "--json", command, ...flags.map(([name, value]) => `--${name}=${value}`)];
    const child = spawn(process.execPath, [...args, "--", ...operands], {
      cwd: repository.root,
      stdio: ["ignore", "pipe", "ignore"],
    });
    child.on("error", () => child.stdout.destroy());
    const output = text(child.stdout)
      .catch(() => "")
      .finally(() => this.#children.delete(child));
    this.#children.set(child, output);
    while (this.#children.has(child)) {
      for (const [run, pid] of cancellableRuns(repository)) if (pid === child.pid && journals.get(run)) return run;
      await sleep(POLL_MS);
    }
    const said = printed.safeParse(jsonIn(await output)).data;
    if (said && "run" in said) return said.run.id;
    throw new FieldworkError("DISPATCH_FAILED", said?.error.message ?? "The run ended before it began.", {
      hint: said?.error.hint,
    });
  }

  /** Stops the runs that are still at work, which keeps what they wrote. */
  async close(): Promise<void> {
    for (const child of this.#children.keys()) child.kill("SIGINT");
    await Promise.all(this.#children.values());
  }
}
