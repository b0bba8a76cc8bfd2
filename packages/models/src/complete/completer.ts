import { setMaxListeners } from "node:events";
import { FieldworkError, type Request, type Results } from "@fieldwork/core";
import pLimit, { type LimitFunction } from "p-limit";
import { contentKey, ModelCache } from "../cache.ts";
import { type Provider, parseBackend } from "./backend.ts";
import { unavailable } from "./health.ts";
import type { CompleterOptions, OnCharge } from "./options.ts";
import { type ParsedReply, readerFor } from "./schema.ts";
import { redactReply } from "./secrets.ts";
import { RetryingSender } from "./sender.ts";
import { type CompletionCall, formOf, type Transport, TransportFailure } from "./transport.ts";

const DEFAULT_MAX_TOKENS = 1024;
const DEFAULT_SYSTEM = "Answer the request that follows.";
const REPLIES_PER_CALL = 3;
/** Added to `max_tokens` once the model is known to spend tokens on reasoning. */
const THINKING_TOKENS = 8192;
const WIDEN_WINDOW =
  "Give it a longer context: start Ollama with OLLAMA_CONTEXT_LENGTH=32768, or set `num_ctx` in the model's Modelfile.";

/** Imported lazily, so that a run loads only the transport that it uses. */
const TRANSPORTS: Record<Provider, () => Promise<{ connect(model: string, env: NodeJS.ProcessEnv): Transport }>> = {
  claude: () => import("./transports/claude.ts"),
  codex: () => import("./transports/codex.ts"),
  anthropic: () => import("./transports/anthropic.ts"),
  openai: () => import("./transports/openai.ts"),
};

export type Completion = Results["complete"] & { cached: boolean };

function callOf({ system, prompt, schema, max_tokens = DEFAULT_MAX_TOKENS }: Request<"complete">): CompletionCall {
  return {
    system: [system?.trim(), schema && formOf(schema)].filter(Boolean).join("\n\n") || DEFAULT_SYSTEM,
    prompt,
    schema,
    maxTokens: max_tokens,
  };
}

function addressOf(transport: Transport): string {
  try {
    return transport.address();
  } catch {
    // The first call meets the same failure, and reports it.
    return "";
  }
}

/** The one interface to every completion backend. It answers from the cache, or asks until a reply fits the schema. */
export class Completer {
  readonly #address: string;
  readonly #sender: RetryingSender;
  readonly #cache: ModelCache;
  readonly #inSlot: LimitFunction;
  readonly #closing = new AbortController();
  readonly #inFlight = new Map<string, Promise<unknown>>();
  #thinks = false;

  static async open(options: CompleterOptions): Promise<Completer> {
    if (options.backend === "agent")
      return new Completer((await import("./transports/agent.ts")).connect(options), options);
    const { provider, model } = parseBackend(options.backend);
    return new Completer((await TRANSPORTS[provider]()).connect(model, options.env), options);
  }

  private constructor(
    private readonly transport: Transport,
    private readonly options: CompleterOptions,
  ) {
    this.#address = addressOf(transport);
    this.#sender = new RetryingSender(transport, options);
    this.#cache = new ModelCache(options.cacheFile);
    this.#inSlot = pLimit(transport.batches ? Infinity : options.concurrency);
    setMaxListeners(0, this.#closing.signal);
  }

  /** `cancel` ends this call alone. */
  async complete(request: Request<"complete">, cancel?: AbortSignal, onCharge?: OnCharge): Promise<Completion> {
    const { backend: model } = this.options;
    const signal = cancel ? AbortSignal.any([this.#closing.signal, cancel]) : this.#closing.signal;
    const read = readerFor(request.schema);
    const call = callOf(request);
    const key = contentKey(model, this.#address, call);
    // An identical call waits for the cache instead of sharing the promise, so cancelling one does not fail the other.
    while (this.#inFlight.has(key)) await this.#inFlight.get(key);
    signal.throwIfAborted();
    const text = this.transport.holds?.(call) ? undefined : this.#cache.getText(key);
    if (text !== undefined) {
      const reading = read(text);
      if (reading.fault === undefined) return { model, text, ...reading, cached: true };
    }
    const asking = this.#inSlot(async () => {
      const answer = await this.#ask(call, read, signal, onCharge);
      this.#cache.setText(key, answer.text);
      return { model, ...answer, cached: false };
    });
    this.#inFlight.set(
      key,
      Promise.allSettled([asking]).then(() => this.#inFlight.delete(key)),
    );
    return asking;
  }

  /** Aborts requests and kills command lines, and resolves when they are gone. Calls still waiting are rejected. */
  async close(): Promise<void> {
    this.#closing.abort(new FieldworkError("MODEL_UNAVAILABLE", "The model was closed before it answered."));
    await Promise.all(this.#inFlight.values());
    this.#cache.close();
  }

  async #ask(
    call: CompletionCall,
    read: (reply: string) => ParsedReply,
    signal: AbortSignal,
    onCharge: OnCharge | undefined,
  ): Promise<{ text: string; value?: unknown }> {
    let { prompt } = call;
    for (let replies = 1; ; replies++) {
      const maxTokens = call.maxTokens + (this.#thinks ? THINKING_TOKENS : 0);
      const reply = await this.#sender.send({ ...call, prompt, maxTokens }, signal, onCharge);
      if (reply.ending === "declined")
        throw unavailable(this.options, new TransportFailure("refused", "the service declined to answer this request"));
      if (reply.ending === "truncated") {
        const said = `the server cut the prompt short, to ${reply.tokens?.input} tokens, so its reply was not used`;
        throw unavailable(this.options, new TransportFailure("refused", said, WIDEN_WINDOW));
      }
      if (reply.ending === "thinking" && maxTokens === call.maxTokens) {
        this.#thinks = true;
        continue;
      }
      const text = redactReply(reply.text, this.options.env);
      const reading = read(text);
      if (reading.fault === undefined) return { text, ...reading };
      const cut = (reply.tokens?.output ?? 0) >= maxTokens;
      const fault = cut ? `it was cut off at ${maxTokens} tokens` : reading.fault;
      if (replies >= REPLIES_PER_CALL) {
        const remedy = cut ? "Raise max_tokens." : "A more capable model may do better.";
        throw unavailable(
          this.options,
          new TransportFailure("refused", `none of ${replies} replies could be used; in the last, ${fault}`, remedy),
        );
      }
      prompt = `${call.prompt}\n\nReply ${replies} to this could not be used: ${fault}\nAnswer again, briefly and in the form asked for.`;
    }
  }
}
