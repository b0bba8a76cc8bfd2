import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { CompletionBackend } from "../complete/backend.ts";
import type { Limits } from "../complete/budget.ts";
import { Completer } from "../complete/completer.ts";
import type { CompleterOptions, Spending } from "../complete/options.ts";
import type { ModelEvent } from "../models.ts";
import { scratchFolder } from "./scratch.ts";

export const KEY = "dummy-0123456789abcdef";
export const SCHEMA = { type: "object", properties: { yes: { type: "boolean" } }, required: ["yes"] };

export function limits(usd: number, tokens: number): Limits {
  return { usd: { limit: usd, remedy: "Raise usd." }, tokens: { limit: tokens, remedy: "Raise tokens." } };
}

export interface Opened {
  completer: Completer;
  events: ModelEvent[];
  spendings: Spending[];
}

/** `env` is all that the backend sees, so no credential of the developer's can reach a test. */
export async function openCompleter(
  backend: CompletionBackend,
  env: NodeJS.ProcessEnv,
  options: Partial<CompleterOptions> = {},
): Promise<Opened> {
  const events: ModelEvent[] = [];
  const spendings: Spending[] = [];
  const completer = await Completer.open({
    backend,
    env,
    limits: limits(10, 1e6),
    concurrency: 4,
    timeoutMs: 60_000,
    cacheFile: join(scratchFolder(), "cache.db"),
    onEvent: (event) => events.push(event),
    onSpending: (spending) => spendings.push(spending),
    ...options,
  });
  onTestFinished(() => completer.close());
  return { completer, events, spendings };
}

export function unavailable(message: RegExp): object {
  return { code: "MODEL_UNAVAILABLE", message: expect.stringMatching(message) };
}
