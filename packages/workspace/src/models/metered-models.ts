import { join } from "node:path";
import { asFieldworkError, FieldworkError, type Request, type Results } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { addCost, type RunRecord } from "@fieldwork/ledger/run-record";
import type { Attempt } from "@fieldwork/mailbox/attempt";
import { Work } from "@fieldwork/mailbox/work";
import { completes } from "@fieldwork/models/complete/backend";
import type { Completer } from "@fieldwork/models/complete/completer";
import type { OnCharge, Spending } from "@fieldwork/models/complete/options";
import type { ModelEvent, Models, ModelWork } from "@fieldwork/models/models";
import type { EvidencePart } from "@fieldwork/tripwires/evidence";
import { type Backend, COMPLETION_BACKENDS, weightsFolder } from "./backend.ts";
import { completionSettings, type ModelContext } from "./settings.ts";

const MOST_NOTICES = 10;
const COUNTERS = ["completions", "completions_cached", "completions_failed", "input_tokens", "output_tokens"] as const;

export const cacheFileOf = ({ sharedDir }: Repository): string => join(sharedDir, "model-answers.sqlite");

/** The part of a run's record that its models fill in. */
type Meter = Pick<RunRecord, "model" | "models" | "usage" | "runtime" | "watch">;

/** Ties the command or tool call that is under way to the agent's mailbox, if the agent is its model. */
export const useAgent = async (backend: Backend): Promise<Attempt | undefined> =>
  backend === "agent" ? Work.current?.useAgent() : undefined;

/** Whether a call failed only because the agent has yet to answer it. */
const isUnanswered = (error: unknown): boolean =>
  error instanceof FieldworkError && "unanswered" in (error.context.details ?? {});

/** A run's models. They load when first asked, and what answered and how often goes into the run's record. */
export class MeteredModels implements Models {
  readonly #open: () => Promise<Models>;
  readonly #openCompleter: (() => Promise<Completer>) | undefined;
  /** The notices so far, without their figures, so that each cause is told once. */
  readonly #told = new Set<string>();
  readonly #spending = { usd: 0, tokens: 0 };
  readonly #limit: { usd: number; tokens: number } | undefined;
  #models: Promise<Models> | undefined;
  #completer: Promise<Completer> | undefined;

  constructor(
    workspace: ModelContext,
    private readonly backend: Backend,
    private record: Meter,
    private readonly onEvent: (event: ModelEvent) => void,
  ) {
    const folder = weightsFolder(workspace);
    const shared = {
      cacheFile: workspace.repository ? cacheFileOf(workspace.repository) : ":memory:",
      env: process.env,
      onEvent: this.#tell.bind(this),
    };
    this.#open = async () =>
      (await import("@fieldwork/models/open")).openModels({
        ...shared,
        backend: completes(backend) ? "local" : backend,
        folder,
        warm: this.record.watch,
        onWork: this.#worked.bind(this),
      });
    if (!completes(backend)) return;
    const options = {
      ...shared,
      ...completionSettings(workspace, backend),
      backend,
      onSpending: this.#spent.bind(this),
    };
    this.#limit = { usd: options.limits.usd.limit, tokens: options.limits.tokens.limit };
    this.#openCompleter = async () => {
      const mailbox = await useAgent(backend);
      return (await import("@fieldwork/models/complete/completer")).Completer.open({ ...options, mailbox });
    };
  }

  /** The attempt whose requests go to the user's coding agent, if that is the model. */
  get agent(): Attempt | undefined {
    return this.backend === "agent" ? Work.current?.attempt : undefined;
  }

  /** Undefined with no completion backend. */
  get spending(): Pick<EvidencePart<"spending">, "spent" | "limit"> | undefined {
    return this.#limit && { spent: { ...this.#spending }, limit: this.#limit };
  }

  /** From now on, work counts into another run's record. The loaded models and the budget carry over. */
  meterInto(record: Meter): void {
    this.record = record;
  }

  async embed(texts: string[]): ReturnType<Models["embed"]> {
    this.record.usage.texts_embedded += texts.length;
    return this.#noted("embed", await (await this.#loaded()).embed(texts));
  }

  async judge(pairs: { a: string; b: string }[]): ReturnType<Models["judge"]> {
    this.record.usage.pairs_judged += pairs.length;
    return this.#noted("judge", await (await this.#loaded()).judge(pairs));
  }

  /** `cancel` ends this call alone, which then rejects with the signal's reason. */
  async complete(
    request: Request<"complete">,
    cancel?: AbortSignal,
    onCharge?: OnCharge,
  ): Promise<Results["complete"]> {
    if (!this.#openCompleter)
      throw new FieldworkError(
        "MODEL_UNAVAILABLE",
        `This needs a model that writes. Set --model or FIELDWORK_MODEL to one of ${COMPLETION_BACKENDS}.`,
      );
    this.#completer ??= this.#openCompleter();
    try {
      const { cached, ...result } = await (await this.#completer).complete(request, cancel, onCharge);
      this.#count({ completions: 1, completions_cached: cached ? 1 : 0 });
      return result;
    } catch (error) {
      if (isUnanswered(error)) throw error;
      const { code, message } = asFieldworkError(error);
      if (code === "MODEL_UNAVAILABLE" || code === "BUDGET_EXCEEDED") this.#count({ completions_failed: 1 });
      if (code === "MODEL_UNAVAILABLE") this.#tell({ type: "unavailable", notice: message });
      throw error;
    }
  }

  #tell(event: ModelEvent): void {
    const cause = "notice" in event ? event.notice.slice(0, 80).replace(/\d+/g, "") : undefined;
    if (cause !== undefined && (this.#told.has(cause) || this.#told.size >= MOST_NOTICES)) return;
    if (cause !== undefined) this.#told.add(cause);
    this.onEvent(event);
  }

  async close(): Promise<void> {
    await Promise.all([this.#models, this.#completer].map(async (opened) => (await opened)?.close()));
  }

  #loaded(): Promise<Models> {
    this.#models ??= this.#open();
    return this.#models;
  }

  #worked({ ability, runtime, computed }: ModelWork): void {
    const { usage } = this.record;
    const counter = ability === "embed" ? "texts_computed" : "pairs_computed";
    usage[counter] = (usage[counter] ?? 0) + computed;
    this.record.runtime = runtime;
  }

  #spent({ tokens, usd }: Spending): void {
    const { usage } = this.record;
    this.#spending.usd += usd ?? 0;
    this.#spending.tokens += tokens.input + tokens.output;
    this.#count({ input_tokens: tokens.input, output_tokens: tokens.output });
    usage.cost_usd = addCost(usage.cost_usd, usd ?? null);
  }

  #count(more: Partial<Record<(typeof COUNTERS)[number], number>>): void {
    const { usage } = this.record;
    for (const counter of COUNTERS) usage[counter] = (usage[counter] ?? 0) + (more[counter] ?? 0);
    this.#noted("complete", { model: this.backend });
  }

  #noted<Answer extends { model: string }>(ability: string, answer: Answer): Answer {
    const record = this.record;
    record.models[ability] = answer.model;
    const backends = new Set(Object.values(record.models).map((model) => (model === "lexical" ? model : "local")));
    const answered = backends.size > 1 ? "local+lexical" : [...backends].join();
    record.model = completes(this.backend) ? this.backend : answered;
    return answer;
  }
}
