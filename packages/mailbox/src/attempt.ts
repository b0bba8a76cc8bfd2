import { existsSync, mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError, messageOf } from "@fieldwork/core";
import { type Lock, replaceFile, tryLock } from "@fieldwork/git";
import type { AgentRequest, Mailbox, Patience } from "@fieldwork/models/complete/transport";
import { digest, Job, mailboxOf } from "./job.ts";
import type { Work } from "./work.ts";

const POLL_MS = 100;
const KILLS = ["SIGTERM", "SIGHUP"];
/** Whoever looks whether a job is alive holds its lock for a moment. */
const LOCK_TRIES = 25;
/** The settings that a later attempt must share. None of them names a program, an address or a key. */
export const KEPT_SETTINGS = ["FIELDWORK_BUDGET_TOKENS", "FIELDWORK_MODEL_TIMEOUT"];

const unanswered = (): FieldworkError =>
  new FieldworkError("MODEL_UNAVAILABLE", "The agent has yet to answer.", { details: { unanswered: true } });

/** One process's go at a job. It touches the disk only once it has something to ask, or a run to make. */
export class Attempt implements Mailbox {
  /** Its result would be wrong, since a request is open, or the job is another process's to carry on. */
  isUnfinished = false;
  job: Job | undefined;
  readonly #expiry = new AbortController();
  readonly #asked = new Set<string>();
  #waits: boolean;
  #claim: Promise<Job> | undefined;
  #lock: Lock | undefined;
  #waiting = { calls: 0, since: 0, ms: 0 };

  static async open(work: Work): Promise<Attempt> {
    return new Attempt(work, await mailboxOf(work.origin.cwd));
  }

  private constructor(
    private readonly work: Work,
    private readonly mailbox: string,
  ) {
    this.#waits = work.manner === "terminal";
  }

  /** Aborts when the agent has been silent for too long. */
  get expired(): AbortSignal {
    return this.#expiry.signal;
  }

  get isWaiting(): boolean {
    return this.#waiting.calls > 0;
  }

  /** How long it has waited for the agent so far. */
  get waitedMs(): number {
    return this.#waiting.ms + (this.isWaiting ? Date.now() - this.#waiting.since : 0);
  }

  /** Stops work that would otherwise go on from an incomplete result. */
  requireFinished(): void {
    if (this.isUnfinished) throw unanswered();
  }

  /** A run cannot be repeated for each batch, so it needs a process that can wait. */
  async enterRun(): Promise<void> {
    await this.claim();
    if (this.work.manner === "typed" || this.work.manner === "tool") this.isUnfinished = true;
    this.requireFinished();
    this.#waits = true;
  }

  holds(request: AgentRequest): boolean {
    const job = this.job ?? this.#named();
    const id = idOf(job, request);
    return !this.#asked.has(id) && job.answer(id) !== "";
  }

  async ask(request: AgentRequest, patience: Patience, signal: AbortSignal): Promise<string> {
    const job = await this.claim();
    const id = idOf(job, request);
    this.#asked.add(id);
    const answer = job.answer(id);
    if (answer) return answer;
    if (this.#lock) job.post(id, { ...request, at: this.#asked.size });
    if (this.#lock && this.#waits) return this.#await(job, id, patience, signal);
    this.isUnfinished = true;
    throw unanswered();
  }

  /** Makes the job this process's own, unless another is at work on it. */
  claim(): Promise<Job> {
    this.#claim ??= this.#take().catch((cause) => {
      const remedy = "In a sandbox that guards the git directory, use the MCP server's tools.";
      const message = `The agent's requests cannot be kept: ${messageOf(cause)}. ${remedy}`;
      throw new FieldworkError("MODEL_UNAVAILABLE", message, { cause });
    });
    return this.#claim;
  }

  /** `settle` is called while the job is still its own. */
  close(settle?: (job: Job) => void): void {
    const { job, work } = this;
    if (!job || !this.#lock) return;
    if (!this.isUnfinished) settle?.(job);
    else if (work.manner !== "background") replaceFile(job.path("input"), Buffer.concat(work.input));
    this.#lock.release();
    this.#lock = undefined;
  }

  /** The same command with the same input is the same job, in either form of output. */
  #named(): Job {
    const { origin, input, job } = this.work;
    const same = "args" in origin ? { ...origin, args: origin.args.filter((arg) => arg !== "--json") } : origin;
    return new Job(this.mailbox, job ?? digest([same, Buffer.concat(input).toString()]));
  }

  async #take(): Promise<Job> {
    const { origin } = this.work;
    Job.allIn(this.mailbox);
    const job = this.#named();
    mkdirSync(job.folder, { recursive: true });
    this.#lock = tryLock(job.path("lock"));
    for (let tries = 1; !this.#lock && tries < LOCK_TRIES; tries++)
      this.#lock = await sleep(20).then(() => tryLock(job.path("lock")));
    this.job = job;
    const env = KEPT_SETTINGS.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
    if (this.#lock) job.begin({ origin, env: Object.fromEntries(env) });
    else this.isUnfinished = true;
    return job;
  }

  async #await(job: Job, id: string, { ms, tell }: Patience, signal: AbortSignal): Promise<string> {
    if (!job.is("waiting") && this.work.manner === "terminal")
      tell("Waiting for your coding agent. Tell it to run `fieldwork answer`, or to call the tool `answer`.");
    job.mark("waiting");
    if (this.#waiting.calls++ === 0) this.#startWaiting();
    try {
      while (!this.expired.aborted) {
        if (signal.aborted && !this.isUnfinished) job.withdraw(id);
        signal.throwIfAborted();
        const answer = job.answer(id);
        if (answer) return answer;
        if (!existsSync(job.folder)) this.#expiry.abort();
        else if (Date.now() - job.touchedAt <= ms) await sleep(POLL_MS);
        else this.#expire(job, ms, tell);
      }
      throw unanswered();
    } finally {
      if (--this.#waiting.calls === 0) this.#stopWaiting();
    }
  }

  /** A sandbox may end what a command left behind. That is no wish to cancel, so the requests stay open. */
  readonly #killed = (): void => {
    this.isUnfinished = true;
  };

  #startWaiting(): void {
    this.#waiting.since = Date.now();
    if (this.work.manner === "background") for (const signal of KILLS) process.on(signal, this.#killed);
  }

  #stopWaiting(): void {
    this.#waiting.ms += Date.now() - this.#waiting.since;
    for (const signal of KILLS) process.off(signal, this.#killed);
  }

  #expire(job: Job, ms: number, tell: Patience["tell"]): void {
    this.isUnfinished = true;
    job.mark("expired");
    tell(
      `The agent gave no answer in ${ms / 1000} s, so the work stops. Its requests stay open for a day. To go on from the answers so far, have it run \`fieldwork answer\`, or give the same command again. FIELDWORK_MODEL_TIMEOUT sets the time.`,
    );
    this.#expiry.abort();
  }
}

const idOf = (job: Job, { system, prompt, schema }: AgentRequest): string =>
  `${job.id}-${digest([system, prompt, schema])}`;
