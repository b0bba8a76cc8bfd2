import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest, jsonIn } from "@fieldwork/core";
import { namesIn, type Repository, removeOlder, textIn } from "@fieldwork/git";
import type { TraceStep } from "@fieldwork/tripwires/evidence";
import { findLoop, isFailure } from "@fieldwork/tripwires/loops";

/** Enough steps for three rounds of the longest detectable cycle. */
const STEPS_KEPT = 800;
/** Warnings before a stop. A succeeding call gets more, since it may have effects that its result hides. */
const NUDGES = { failing: 1, other: 5 };
const ENDS_CHARS = 150;
const KEPT_MS = 7 * 24 * 3600 * 1000;

type Line = { action: string; observation: string } | { nudged: string } | { stopped: string };

/** Every hook reads these lines, and would be slowed by loading zod. */
function isLine(value: unknown): value is Line {
  const has = (key: string): boolean => typeof Object(value)[key] === "string";
  return (has("action") && has("observation")) || has("nudged") || has("stopped");
}

/** Both ends of a long text, where a command and its verdict stand, and a hash of it all. */
const clipped = (text: string): string =>
  text.length <= 2 * ENDS_CHARS ? text : `${text.slice(0, ENDS_CHARS)} ${digest(text, 16)} ${text.slice(-ENDS_CHARS)}`;

const textOf = (line: Line): string => `${JSON.stringify(line)}\n`;

/** The last line may be one that a parallel hook is still writing, and a hook that was killed leaves a torn one. */
const linesIn = (file: string): Line[] =>
  textIn(file)
    .split("\n")
    .flatMap((text) => [jsonIn(text)].filter(isLine));

/** A coding agent's steps since its person last spoke. They are kept in a file, since each hook is its own process. */
export class AgentSession {
  readonly #folder: string;
  readonly #file: string;

  constructor({ sharedDir }: Repository, id: string, subagent = "") {
    this.#folder = join(sharedDir, "sessions", digest(id, 16));
    this.#file = join(this.#folder, `${digest(subagent, 8)}.jsonl`);
  }

  /** Whether the session that acted last is one that this trip has stopped, and its person has not spoken since. */
  static isLatestStoppedBy({ sharedDir }: Repository, trip: string): boolean {
    const all = join(sharedDir, "sessions");
    const timeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const [latest] = namesIn(all)
      .map((name) => namesIn(join(all, name)).map((file) => join(all, name, file)))
      .sort((a, b) => Math.max(0, ...b.map(timeOf)) - Math.max(0, ...a.map(timeOf)));
    return (
      latest?.some((file) => linesIn(file).some((line) => "stopped" in line && line.stopped.includes(trip))) ?? false
    );
  }

  /** Why it was stopped, if it was. */
  get stopped(): string | undefined {
    return linesIn(this.#file).flatMap((line) => ("stopped" in line ? line.stopped : []))[0];
  }

  /** Records a step. A loop gets a warning and restarts the count. `persists` means that the agent must be stopped. */
  record({ action, observation }: TraceStep): { message: string; steps: TraceStep[]; persists: boolean } | undefined {
    this.#append({ action: clipped(action), observation: clipped(observation) });
    const lines = linesIn(this.#file);
    if (lines.length > 2 * STEPS_KEPT) writeFileSync(this.#file, lines.slice(-STEPS_KEPT).map(textOf).join(""));
    const nudge = lines.findLastIndex((line) => "nudged" in line);
    const steps = lines.slice(nudge + 1).filter((line) => "action" in line);
    const loop = findLoop(steps);
    if (!loop) return undefined;
    // Only earlier warnings at this same step count.
    const step = steps[loop.at - 1];
    const at = digest(step, 8);
    const nudges = lines.filter((line) => "nudged" in line && line.nudged === at).length;
    this.#append({ nudged: at });
    return {
      message: loop.message,
      steps,
      persists: nudges >= (step && isFailure(step) ? NUDGES.failing : NUDGES.other),
    };
  }

  stop(reason: string): void {
    this.#append({ stopped: reason });
  }

  /** Also drops the sessions that ended long ago. */
  reset(): void {
    rmSync(this.#folder, { recursive: true, force: true });
    removeOlder(join(this.#folder, ".."), KEPT_MS);
  }

  #append(line: Line): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    appendFileSync(this.#file, textOf(line));
  }
}
