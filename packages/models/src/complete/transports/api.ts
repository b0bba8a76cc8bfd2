import { text as textOf } from "node:stream/consumers";
import { APICallError, type LanguageModelV3, type LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { messageOf } from "@fieldwork/core";
import * as z from "zod";
import { isLoopback, send as sendOverHttp } from "../../http.ts";
import {
  type CompletionCall,
  type CompletionReply,
  failureOfStatus,
  type Transport,
  TransportFailure,
} from "../transport.ts";

/** Parts of a request that some models and servers refuse, and that a call can do without. */
export type OptionalParameter = "temperature" | "max_tokens" | "schema";

/** Some gateways say what a call cost. */
const pricedBody = z.object({ usage: z.object({ cost: z.number().nonnegative() }) });
const count = z.int().nonnegative();
const countedTokens = z.object({ input: count.positive(), output: count });

export interface ProviderApi {
  /** The prefix of its variables, as in `OPENAI_API_KEY` and `OPENAI_BASE_URL`. */
  prefix: string;
  defaultUrl: string;
  /** Stands in for the key, where the vendor has a second kind of credential. */
  token?: string;
  modelAt(
    settings: { baseURL: string; apiKey: string; fetch: typeof fetch },
    without: ReadonlySet<OptionalParameter>,
  ): LanguageModelV3;
  providerOptions?: LanguageModelV3CallOptions["providerOptions"];
}

/** Following a redirect would hand the key and the notes to a server that the user did not name. */
const fetchWithoutRedirects: typeof fetch = async (url, { method, headers, body, signal } = {}) => {
  const sending = {
    method,
    headers: Object.fromEntries(new Headers(headers)),
    body: String(body),
    signal: signal ?? undefined,
  };
  const response = await sendOverHttp(new URL(String(url)), sending).catch((cause) => {
    // The AI SDK knows a server that cannot be reached by this error of `fetch`.
    throw new TypeError("fetch failed", { cause });
  });
  const answered = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const { statusCode: status, statusMessage: statusText } = response;
  return new Response((await textOf(response)) || null, { status, statusText, headers: answered });
};

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"] ?? "";
  return [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    Number(after || "none") * 1000,
    Date.parse(after) - Date.now(),
  ].find(Number.isFinite);
}

function failureOf(error: unknown, { prefix }: ProviderApi, { origin }: URL): TransportFailure {
  const check = `Check that the server is running, and ${prefix}_BASE_URL.`;
  if (!APICallError.isInstance(error))
    return new TransportFailure("busy", `${origin} gave no usable reply: ${messageOf(error)}`, check);
  const { statusCode, message, responseBody, responseHeaders } = error;
  if (statusCode === undefined)
    return new TransportFailure("unreachable", `${origin} cannot be reached: ${message}`, check);
  if (statusCode < 300) return new TransportFailure("busy", `${origin} gave no usable reply: ${message}`, check);
  const said = error.data === undefined && responseBody ? responseBody : message;
  return failureOfStatus(statusCode, said, `Set ${prefix}_API_KEY to a valid key.`, retryAfterMs(responseHeaders));
}

async function generate(
  model: LanguageModelV3,
  api: ProviderApi,
  call: CompletionCall,
  without: ReadonlySet<OptionalParameter>,
  signal: AbortSignal,
): Promise<CompletionReply> {
  const { content, usage, response, finishReason } = await model.doGenerate({
    prompt: [
      { role: "system", content: call.system },
      { role: "user", content: [{ type: "text", text: call.prompt }] },
    ],
    maxOutputTokens: call.maxTokens,
    temperature: without.has("temperature") ? undefined : 0,
    responseFormat: call.schema && !without.has("schema") ? { type: "json", schema: call.schema } : undefined,
    providerOptions: api.providerOptions,
    abortSignal: signal,
  });
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const thought =
    Boolean(usage.outputTokens.reasoning) ||
    content.some(({ type }) => type === "reasoning") ||
    /^\s*<think>/.test(text);
  const { unified: end } = finishReason;
  return {
    text,
    ending: end === "content-filter" ? "declined" : end === "length" && thought ? "thinking" : undefined,
    tokens: countedTokens.safeParse({ input: usage.inputTokens.total, output: usage.outputTokens.total }).data,
    usd: pricedBody.safeParse(response?.body).data?.usage.cost,
  };
}

/** Guesses which parameter a server refused. Schema refusals have too many wordings, so the schema is the default. */
function refusedParameter(
  { message }: TransportFailure,
  call: CompletionCall,
  without: ReadonlySet<OptionalParameter>,
): OptionalParameter | undefined {
  const suspects: [OptionalParameter, boolean][] = [
    ["max_tokens", message.includes("max_completion_tokens")],
    ["temperature", message.includes("temperature")],
    ["schema", call.schema !== undefined],
  ];
  return suspects.find(([extra, likely]) => likely && !without.has(extra))?.[0];
}

/** An HTTP API, through its AI SDK provider. */
export function apiTransport(api: ProviderApi, env: NodeJS.ProcessEnv): Transport {
  const { prefix, defaultUrl } = api;
  const baseURL = env[`${prefix}_BASE_URL`]?.trim() || defaultUrl;
  const apiKey = api.token ?? env[`${prefix}_API_KEY`]?.trim() ?? "";
  const url = URL.canParse(baseURL) ? new URL(baseURL) : undefined;
  /** The parameters that the server has refused, by schema: a server may refuse one schema and accept another. */
  const refused = new Map<string, ReadonlySet<OptionalParameter>>();

  async function send(call: CompletionCall, signal: AbortSignal): Promise<CompletionReply> {
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
      throw new TransportFailure(
        "lasting",
        `${prefix}_BASE_URL is not an http or https address without a password`,
        `Set it like ${defaultUrl}.`,
      );
    if (!apiKey && url.origin === new URL(defaultUrl).origin)
      throw new TransportFailure(
        "lasting",
        "there is no key",
        `Set ${prefix}_API_KEY, or ${prefix}_BASE_URL for a server that needs none.`,
      );
    if (/[^ -~]/.test(apiKey))
      throw new TransportFailure(
        "lasting",
        "the key holds a character that no key has",
        `Set ${prefix}_API_KEY again.`,
      );
    const form = JSON.stringify(call.schema ?? null);
    const without = new Set(refused.get(form));
    for (;;) {
      try {
        const model = api.modelAt({ baseURL, apiKey, fetch: fetchWithoutRedirects }, without);
        const reply = await generate(model, api, call, without, signal);
        if (without.size > 0) refused.set(form, without);
        return reply;
      } catch (error) {
        const failure = failureOf(error, api, url);
        const extra = failure.kind === "refused" && refusedParameter(failure, call, without);
        if (!extra) throw failure;
        without.add(extra);
      }
    }
  }

  return { address: () => baseURL, local: url !== undefined && isLoopback(url), send };
}
