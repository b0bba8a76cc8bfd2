import type { ModelEvent } from "../models.ts";
import type { CompletionBackend } from "./backend.ts";
import type { Limits, Price } from "./budget.ts";
import type { Mailbox, Tokens } from "./transport.ts";

/** One attempt that the service worked on. `usd` is absent when its cost is unknown. */
export interface Spending {
  tokens: Tokens;
  usd?: number;
}

/** Called with what each attempt takes from the budget. An unknown price is counted at the budget's assumed one. */
export type OnCharge = (amount: { tokens: number; usd: number }) => void;

export interface CompleterOptions {
  backend: CompletionBackend;
  limits: Limits;
  price?: Price;
  concurrency: number;
  /** For one attempt, or for the silence of the agent. */
  timeoutMs: number;
  cacheFile: string;
  /** For the backend `agent`. */
  mailbox?: Mailbox;
  /** The only source of keys and addresses. */
  env: NodeJS.ProcessEnv;
  onEvent(event: ModelEvent): void;
  onSpending(spending: Spending): void;
}
