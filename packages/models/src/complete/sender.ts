import { FieldworkError, messageOf } from "@fieldwork/core";
import { CompletionBudget, costOf, type Price } from "./budget.ts";
import { CircuitBreaker } from "./health.ts";
import type { CompleterOptions, OnCharge } from "./options.ts";
import {
  type CompletionCall,
  type CompletionReply,
  type Tokens,
  type Transport,
  TransportFailure,
} from "./transport.ts";

/** The price assumed when none is known: a large model's, so that the budget errs toward stopping. */
const ASSUMED: Price = { input: 5, output: 25 };
const ASSUMED_NOTE = ` (where the price is unknown, at $${ASSUMED.input} and $${ASSUMED.output} a million tokens in and out; FIELDWORK_PRICE sets it)`;
const FREE: Price = { input: 0, output: 0 };

/** Prose has about four bytes a token, so this is on the high side. */
const tokensIn = (text: string): number => Math.ceil(Buffer.byteLength(text) / 3);

/** Gets one reply from a transport, charging each attempt to the budget, with a timeout and retries. */
export class RetryingSender {
  readonly #charged: Price;
  readonly #budget: CompletionBudget;
  readonly #breaker: CircuitBreaker;

  constructor(
    private readonly transport: Transport,
    private readonly options: CompleterOptions,
  ) {
    this.#charged = transport.batches ? FREE : (options.price ?? (transport.local ? FREE : ASSUMED));
    const note = this.#charged === ASSUMED ? ASSUMED_NOTE : "";
    this.#budget = new CompletionBudget(options.limits, note, options.onEvent, !transport.batches);
    this.#breaker = new CircuitBreaker(options);
  }

  async send(call: CompletionCall, signal: AbortSignal, onCharge?: OnCharge): Promise<CompletionReply> {
    const most: Tokens = { input: tokensIn(call.system + call.prompt), output: call.maxTokens };
    for (let attempts = 1; ; attempts++) {
      signal.throwIfAborted();
      const reservation = await this.#budget.reserve(costOf(most, this.#charged));
      try {
        await this.#breaker.ready(signal);
        const spend: OnCharge = (amount) => {
          reservation.spend(amount);
          onCharge?.(amount);
        };
        const reply = await this.#attempt(call, most, spend, signal);
        this.#breaker.answered();
        return reply;
      } catch (error) {
        if (!(error instanceof TransportFailure)) throw error;
        this.#breaker.failed(error, attempts);
      } finally {
        reservation.release();
      }
    }
  }

  async #attempt(call: CompletionCall, most: Tokens, spend: OnCharge, signal: AbortSignal): Promise<CompletionReply> {
    const { price, timeoutMs, onSpending } = this.options;
    const late = new AbortController();
    const timer = this.transport.batches ? undefined : setTimeout(() => late.abort(), timeoutMs);
    const ended = AbortSignal.any([signal, late.signal]);
    try {
      const reply = await this.transport.send(call, ended);
      const tokens = reply.tokens ?? { input: most.input, output: tokensIn(reply.text) };
      const counted = costOf(tokens, this.#charged);
      const usd = price ? counted.usd : reply.usd;
      spend({ ...counted, usd: usd ?? counted.usd });
      onSpending({ tokens, usd });
      return reply;
    } catch (error) {
      if (this.transport.batches && (signal.aborted || error instanceof FieldworkError)) {
        // The request stays open, and the agent must not be handed more than the budget allows.
        spend({ tokens: most.input, usd: 0 });
        throw error;
      }
      // A local fault, such as a full disk, is reported as a model failure rather than an internal error.
      if (!ended.aborted)
        throw error instanceof TransportFailure ? error : new TransportFailure("refused", messageOf(error));
      // The service may bill for an aborted request without saying how much, so charge the highest estimate.
      spend(costOf(most, this.#charged));
      onSpending({ tokens: { input: most.input, output: 0 } });
      signal.throwIfAborted();
      const remedy = "Raise FIELDWORK_MODEL_TIMEOUT if the model is that slow.";
      throw new TransportFailure("timeout", `it gave no answer in ${timeoutMs / 1000} s`, remedy);
    } finally {
      clearTimeout(timer);
    }
  }
}
