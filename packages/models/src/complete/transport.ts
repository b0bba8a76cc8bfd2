export interface CompletionCall {
  /** Already describes `schema`, so a transport that cannot enforce one may ignore it. */
  system: string;
  prompt: string;
  schema?: Record<string, unknown>;
  maxTokens: number;
}

export const formOf = (schema: Record<string, unknown>): string =>
  `Reply with one JSON value and nothing else. It must fit this JSON Schema:\n${JSON.stringify(schema)}`;

export type AgentRequest = Omit<CompletionCall, "maxTokens">;

/** How long the agent may be silent, and how to tell the person about it. */
export interface Patience {
  ms: number;
  tell(notice: string): void;
}

/** Where the user's coding agent finds requests, and leaves its answers. */
export interface Mailbox {
  holds(request: AgentRequest): boolean;
  /** Rejects with a `FieldworkError` if there is no answer yet, and it cannot wait for one. */
  ask(request: AgentRequest, patience: Patience, signal: AbortSignal): Promise<string>;
}

export interface Tokens {
  input: number;
  output: number;
}

export interface CompletionReply {
  text: string;
  /** Each is absent when the service does not say. */
  tokens?: Tokens;
  usd?: number;
  /** Why the reply is incomplete: reasoning used up the token limit, the service declined to go on, or it cut the prompt. */
  ending?: "thinking" | "declined" | "truncated";
}

/** One attempt at one call. Retries, time limits, the budget and the cache belong to the completer. */
export interface Transport {
  /** Tells apart the servers that may answer to one model name. It may throw a `TransportFailure`. */
  address(): string;
  /** A server on this machine, which is taken to send no bill. */
  local: boolean;
  /** It needs all calls at once, keeps its own time, and costs no money. */
  batches?: boolean;
  /** Whether an earlier attempt at the same work got this answer. It then counts toward the budget, though it is cached. */
  holds?(call: CompletionCall): boolean;
  /** Rejects with a `TransportFailure`, unless it was aborted. */
  send(call: CompletionCall, signal: AbortSignal): Promise<CompletionReply>;
}

/**
 * `lasting`: only a person can fix it. `refused`: this call is at fault, and others may work. The rest are temporary,
 * and are retried.
 */
export type FailureKind = "lasting" | "refused" | "unreachable" | "busy" | "timeout";

/** Its message may quote the service, and so may hold a key until the completer has redacted it. */
export class TransportFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** What a person can do about it. */
    readonly remedy = "",
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** Classifies an HTTP status, from an API or a command line. `logIn` tells the user how to give a credential. */
export function failureOfStatus(status: number, said: string, logIn: string, retryAfterMs?: number): TransportFailure {
  const message = `the service answered ${status}: ${said}`;
  if (status === 401 || status === 403) return new TransportFailure("lasting", message, logIn);
  if (status === 402 || /insufficient_quota|exceeded your current quota|credit balance|API usage limits/i.test(said))
    return new TransportFailure("lasting", message, "Check the account's credit.");
  if (status === 404 || status === 405 || (status >= 300 && status < 400))
    return new TransportFailure("lasting", message, "Check the model's name and the server's address.");
  if (status === 408 || status === 409 || status === 429 || status >= 500)
    return new TransportFailure("busy", message, "Try again later.", retryAfterMs);
  return new TransportFailure("refused", message);
}
