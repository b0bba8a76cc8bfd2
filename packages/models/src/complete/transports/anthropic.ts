import { createAnthropic } from "@ai-sdk/anthropic";
import type { Transport } from "../transport.ts";
import { apiTransport, type ProviderApi } from "./api.ts";

export function connect(model: string, env: NodeJS.ProcessEnv): Transport {
  const token = env.ANTHROPIC_AUTH_TOKEN?.trim() || undefined;
  const key = env.ANTHROPIC_API_KEY?.trim();
  const api: ProviderApi = {
    token,
    prefix: "ANTHROPIC",
    defaultUrl: "https://api.anthropic.com",
    // Anthropic's own tools read ANTHROPIC_BASE_URL without the version, and the AI SDK expects it.
    modelAt: ({ apiKey, baseURL, fetch }) =>
      createAnthropic({
        // Anthropic's own client sends both where both are set, and the AI SDK takes only one.
        ...(token ? { authToken: token, headers: key ? { "x-api-key": key } : {} } : { apiKey }),
        fetch,
        baseURL: `${baseURL.replace(/(?:\/v1)?\/*$/, "")}/v1`,
      })(model),
  };
  return apiTransport(api, env);
}
