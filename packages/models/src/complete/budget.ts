import { FieldworkError } from "@fieldwork/core";
import type { ModelEvent } from "../models.ts";
import type { Tokens } from "./transport.ts";

const UNITS = ["usd", "tokens"] as const;

export type Unit = (typeof UNITS)[number];
export type Cost = Record<Unit, number>;
/** `remedy` names the setting that the limit came from. */
export type Limits = Record<Unit, { limit: number; remedy: string }>;
/** Dollars for a million tokens. */
export type Price = Tokens;

export interface Reservation {
  spend(cost: Cost): void;
  release(): void;
}

const NOTHING: Cost = { usd: 0, tokens: 0 };

export function costOf({ input, output }: Tokens, price: Price): Cost {
  return { usd: (input * price.input + output * price.output) / 1e6, tokens: input + output };
}

/** Each call reserves its highest expected cost before it starts, so that concurrent calls cannot exceed a limit. */
export class CompletionBudget {
  readonly #spent = { ...NOTHING };
  readonly #held = new Map<Promise<void>, Cost>();
  /** The most that a call has exceeded its estimate by. Until the first call is paid for, calls run one at a time. */
  #overrun: Cost | undefined;
  #announced = false;

  /** `note` explains how dollars are counted, when that is not obvious. */
  constructor(
    private readonly limits: Limits,
    private readonly note: string,
    private readonly onEvent: (event: ModelEvent) => void,
    firstGoesAlone = true,
  ) {
    if (!firstGoesAlone) this.#overrun = { ...NOTHING };
  }

  /** Waits while running calls may still free some budget, and throws if there is not enough once they have ended. */
  async reserve(estimate: Cost): Promise<Reservation> {
    while (this.#held.size > 0 && (!this.#overrun || this.#shortOf(estimate))) await Promise.race(this.#held.keys());
    const unit = this.#shortOf(estimate);
    if (unit) throw this.#refusal(unit);
    let release: () => void;
    const settled = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#held.set(settled, estimate);
    return {
      spend: (cost) => {
        this.#overrun ??= { ...NOTHING };
        for (const unit of UNITS) {
          this.#spent[unit] += cost[unit];
          this.#overrun[unit] = Math.max(this.#overrun[unit], cost[unit] - estimate[unit]);
        }
      },
      release: () => {
        this.#held.delete(settled);
        release();
      },
    };
  }

  #shortOf(estimate: Cost): Unit | undefined {
    const calls = [...this.#held.values(), estimate];
    return UNITS.find((unit) => {
      const needed = calls.reduce((sum, call) => sum + call[unit] + (this.#overrun?.[unit] ?? 0), 0);
      return this.#spent[unit] + needed > this.limits[unit].limit;
    });
  }

  #refusal(unit: Unit): FieldworkError {
    const { limit, remedy } = this.limits[unit];
    const spent = this.#spent[unit];
    const state =
      unit === "usd"
        ? `$${limit} has no room for another call, with $${spent.toFixed(2)} counted${this.note}`
        : `${limit} tokens has no room for another call, with ${spent} used`;
    const notice = `The budget of ${state}. ${remedy}`;
    if (!this.#announced) this.onEvent({ type: "budget", notice });
    this.#announced = true;
    return new FieldworkError("BUDGET_EXCEEDED", notice);
  }
}
