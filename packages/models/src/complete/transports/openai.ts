import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Transport } from "../transport.ts";
import { TruncationCheck } from "../truncation.ts";
import { apiTransport, type ProviderApi } from "./api.ts";

export function connect(model: string, env: NodeJS.ProcessEnv): Transport {
  const api: ProviderApi = {
    prefix: "OPENAI",
    defaultUrl: "https://api.openai.com/v1",
    // Strict mode refuses most schemas, such as any with an optional key.
    providerOptions: { openai: { strictJsonSchema: false } },
    modelAt: (settings, without) =>
      createOpenAICompatible({
        ...settings,
        name: "openai",
        // They say which of a key's accounts is billed, and whose terms hold.
        headers: {
          ...(env.OPENAI_ORG_ID && { "OpenAI-Organization": env.OPENAI_ORG_ID }),
          ...(env.OPENAI_PROJECT_ID && { "OpenAI-Project": env.OPENAI_PROJECT_ID }),
        },
        supportsStructuredOutputs: true,
        // Most servers know only the old name of the limit, and OpenAI's reasoning models only the new one.
        transformRequestBody: ({ max_tokens, ...body }) => ({
          ...body,
          [without.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: max_tokens,
        }),
      }).chatModel(model),
  };
  const [transport, check] = [apiTransport(api, env), new TruncationCheck()];
  return {
    ...transport,
    async send(call, signal) {
      const isTruncated = check.sending(call);
      const reply = await transport.send(call, signal);
      return reply.tokens && isTruncated(reply.tokens.input) ? { ...reply, ending: "truncated" } : reply;
    },
  };
}
