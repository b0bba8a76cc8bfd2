import { setTimeout as sleep } from "node:timers/promises";
import { FieldworkError } from "@fieldwork/core";
import type { CompleterOptions } from "./options.ts";
import { redactError } from "./secrets.ts";
import type { FailureKind, TransportFailure } from "./transport.ts";

const ATTEMPTS: Record<FailureKind, number> = { lasting: 1, refused: 1, timeout: 2, unreachable: 3, busy: 4 };
const FIRST_PAUSE_MS = 400;
const LONGEST_PAUSE_MS = 60_000;
/** How long calls fail at once after an outage. It is finite, since `watch` may outlive the outage. */
const COOLDOWN_MS = 30_000;
const FAILED_CALLS_BEFORE_COOLDOWN = 3;
const QUOTED_CHARS = 400;

export function unavailable({ backend, env }: CompleterOptions, failure: TransportFailure): FieldworkError {
  // Redacted before it is cut, since half a key would no longer be recognised.
  const said = redactError(failure.message, env)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .slice(0, QUOTED_CHARS);
  const message = `${backend} failed: ${said.replace(/[.\s]+$/, "")}. ${failure.remedy}`;
  return new FieldworkError("MODEL_UNAVAILABLE", message.trim());
}

/** Back-off and outage state, shared by all calls to one service. */
export class CircuitBreaker {
  #down: { error: FieldworkError; until: number } | undefined;
  #pausedUntil = 0;
  #failedCalls = 0;

  constructor(private readonly options: CompleterOptions) {}

  /** Resolves when an attempt may be made, and rejects at once while the service is down. */
  async ready(signal: AbortSignal): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      if (this.#down && Date.now() < this.#down.until) throw this.#down.error;
      if (Date.now() >= this.#pausedUntil) return;
      await sleep(this.#pausedUntil - Date.now(), undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }

  answered(): void {
    this.#failedCalls = 0;
  }

  /** Throws when the call should give up. Otherwise every call pauses before its next attempt. */
  failed(failure: TransportFailure, attempts: number): void {
    const { kind, retryAfterMs = 0 } = failure;
    if (attempts < ATTEMPTS[kind] && retryAfterMs <= LONGEST_PAUSE_MS) {
      const backOff = FIRST_PAUSE_MS * 2 ** (attempts - 1) * (1 + Math.random() / 4);
      this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + Math.max(retryAfterMs, backOff));
      return;
    }
    const error = unavailable(this.options, failure);
    if (kind === "refused") throw error;
    const certain = kind === "lasting" || kind === "unreachable" || retryAfterMs > LONGEST_PAUSE_MS;
    if (certain || ++this.#failedCalls >= FAILED_CALLS_BEFORE_COOLDOWN) {
      if (!this.#down) this.options.onEvent({ type: "unavailable", notice: error.message });
      const until = kind === "lasting" ? Number.POSITIVE_INFINITY : Date.now() + Math.max(COOLDOWN_MS, retryAfterMs);
      if (until > (this.#down?.until ?? 0)) this.#down = { error, until };
    }
    throw error;
  }
}
