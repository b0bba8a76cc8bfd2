import type { Attempt } from "./attempt.ts";
import type { Origin } from "./job.ts";

/**
 * How work meets a request that has no answer yet.
 * - `terminal`: it waits.
 * - `typed`, by an agent: the call fails at once, and a run is left to a process in the background.
 * - `background`: the call fails at once until a run begins, and waits from then on.
 * - `tool`: the call fails at once.
 */
export type Manner = "terminal" | "typed" | "background" | "tool";

/** The command or tool call that is under way. Every command loads this file, so it imports nothing until it must. */
export class Work {
  static current: Work | undefined;

  /** What it has read of standard input, which a later attempt needs again. */
  readonly input: Buffer[] = [];
  /** Lines of JSON that are held back until they are known to be whole. */
  readonly lines: object[] = [];
  /** Set once it has chosen the agent as its model. */
  attempt: Attempt | undefined;
  #opening: Promise<Attempt> | undefined;

  /** `job` is given to a process that carries on a stored job. */
  constructor(
    readonly origin: Origin,
    readonly manner: Manner,
    readonly job?: string,
  ) {}

  useAgent(): Promise<Attempt> {
    this.#opening ??= import("./attempt.ts").then(async ({ Attempt }) => {
      this.attempt = await Attempt.open(this);
      return this.attempt;
    });
    return this.#opening;
  }
}

/** Names the job to the process that carries it on. */
export const JOB_VARIABLE = "FIELDWORK_JOB";

/** The exit code of a command that needs the agent to go on. */
export const AGENTS_TURN = 5;
