import { type ChildProcess, spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, jsonIn } from "@fieldwork/core";
import { cancellableRuns } from "@fieldwork/runtime/cancelling";
import { endOfLog } from "@fieldwork/runtime/run-output";
import { requireNotAgent } from "@fieldwork/workspace/models/backend";
import * as z from "zod";
import type { Canvas } from "./canvas.ts";

const POLL_MS = 25;

const ran = z.object({ run: z.object({ id: z.string() }) });
/** What a command prints with `--json` when it fails. */
export const failed = z.object({ error: z.object({ message: z.string(), hint: z.string().optional() }) });

/** A flag is given once for each of its values. */
type Options = Record<string, string | readonly string[] | undefined>;

/** Starts runs as commands of their own, so that a run's work never holds up the page. */
export class RunSpawner {
  readonly #children = new Map<ChildProcess, Promise<unknown>>();

  constructor(
    private readonly canvas: Canvas,
    private readonly model: string | undefined,
    private readonly engine: string,
  ) {}

  /**
   * Resolves to the run's id once it has begun, or to what the command printed instead if that fits `otherwise`. What the
   * page sent goes only into `options` and `operands`.
   */
  async start<Other = never>(
    command: string,
    options: Options,
    operands: string[],
    otherwise?: z.ZodType<Other>,
  ): Promise<{ run: string } | Other> {
    const { repository, journals, workspace } = this.canvas;
    requireNotAgent(workspace, this.model, "A run from the page");
    const flags = Object.entries({ ...options, model: this.model }).flatMap(([name, values]) =>
      [values ?? []].flat().map((value) => `--${name}=${value}`),
    );
    const child = spawn(process.execPath, [this.engine, "--json", command, ...flags, "--", ...operands], {
      cwd: repository.root,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const streams = [child.stdout, child.stderr];
    child.on("error", (error) => streams.map((stream) => stream.destroy(error)));
    const output = Promise.all(streams.map((stream) => text(stream).catch(String))).finally(() =>
      this.#children.delete(child),
    );
    this.#children.set(child, output);
    while (this.#children.has(child)) {
      for (const [run, pid] of cancellableRuns(repository)) if (pid === child.pid && journals.get(run)) return { run };
      await sleep(POLL_MS);
    }
    const [stdout = "", stderr = ""] = await output;
    const printed = jsonIn(stdout);
    const run = ran.safeParse(printed).data?.run.id;
    const result = run === undefined ? otherwise?.safeParse(printed).data : { run };
    if (result) return result;
    const { message = "The run ended before it began.", hint } = failed.safeParse(printed).data?.error ?? {
      hint: endOfLog(stderr),
    };
    throw new FieldworkError("DISPATCH_FAILED", message, { hint });
  }

  /** Stops the runs that are still at work, which keeps what they wrote. */
  async close(): Promise<void> {
    for (const child of this.#children.keys()) child.kill("SIGINT");
    await Promise.all(this.#children.values());
  }
}
