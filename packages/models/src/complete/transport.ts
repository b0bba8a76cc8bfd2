export interface Call {
  /** Already describes `schema`, so a transport that cannot enforce one may ignore it. */
  system: string;
  prompt: string;
  schema?: Record<string, unknown>;
  maxTokens: number;
}

export interface Tokens {
  input: number;
  output: number;
}

export interface Reply {
  text: string;
  /** Each is absent when the service does not say. */
  tokens?: Tokens;
  usd?: number;
  /** Why it is no whole answer: thinking used up the limit, which it counts toward, or the service would not go on. */
  ending?: "thinking" | "declined";
}

/** One attempt at one call. Retries, time limits, the budget and the cache belong to the completer. */
export interface Transport {
  /** Tells apart the servers that may answer to one model name. It may throw a `Failure`. */
  address(): string;
  /** A server on this machine, which is taken to send no bill. */
  local: boolean;
  /** Rejects with a `Failure`, unless it was aborted. */
  send(call: Call, signal: AbortSignal): Promise<Reply>;
}

/**
 * `lasting`: only a person can mend it. `refused`: this call is at fault, and others may work.
 * The rest may pass by themselves.
 */
export type FailureKind = "lasting" | "refused" | "unreachable" | "busy" | "timeout";

/** Its message may quote the service, and so may hold a key until the completer has redacted it. */
export class Failure extends Error {
  readonly kind: FailureKind;
  /** What a person can do about it. */
  readonly remedy: string;
  readonly retryAfterMs: number | undefined;

  constructor(kind: FailureKind, message: string, remedy = "", retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.remedy = remedy;
    this.retryAfterMs = retryAfterMs;
  }
}

/** What an HTTP status means, whether we saw it or a command line did. `logIn` says how to give a credential. */
export function failureOfStatus(status: number, said: string, logIn: string, retryAfterMs?: number): Failure {
  const message = `the service answered ${status}: ${said}`;
  if (status === 401 || status === 403) return new Failure("lasting", message, logIn);
  if (status === 402 || /insufficient_quota|exceeded your current quota|credit balance|API usage limits/i.test(said))
    return new Failure("lasting", message, "Check the account's credit.");
  if (status === 404 || status === 405 || (status >= 300 && status < 400))
    return new Failure("lasting", message, "Check the model's name and the server's address.");
  if (status === 408 || status === 409 || status === 429 || status >= 500)
    return new Failure("busy", message, "Try again later.", retryAfterMs);
  return new Failure("refused", message);
}
