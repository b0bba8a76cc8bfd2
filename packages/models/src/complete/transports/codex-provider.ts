import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import { TransportFailure } from "../transport.ts";
import { readUserSettings } from "./user-settings.ts";

export const LOG_IN = "Run `codex login`, or set CODEX_API_KEY to a valid key.";

const NO_RETRIES = { request_max_retries: 0, stream_max_retries: 0 };
const choice = z.object({ model_provider: z.string().optional() });
const userConfig = choice.extend({
  profile: z.string().optional(),
  profiles: z.record(z.string(), choice).optional(),
  openai_base_url: z.string().optional(),
  model_providers: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
});

/** Where Codex sends its requests, in the terms of its own configuration. */
export interface CodexProvider {
  id: string;
  /** Absent for one that Codex has built in. */
  table?: Record<string, unknown>;
  /** The user's `auth.json`, if this provider takes it. */
  login?: string;
}

/** The provider that the user's own Codex would use. Without this, notes meant for another server would go to OpenAI. */
export function providerOf(env: NodeJS.ProcessEnv): CodexProvider {
  const home = resolve(env.CODEX_HOME || join(env.HOME || homedir(), ".codex"));
  const login = [join(home, "auth.json")].find((file) => existsSync(file));
  const config = readUserSettings(join(home, "config.toml"), parse, userConfig) ?? {};
  const id = config.profiles?.[config.profile ?? ""]?.model_provider ?? config.model_provider ?? "openai";
  const own = config.model_providers?.[id];
  if (id !== "openai") {
    const table = own?.base_url ? { ...own, ...NO_RETRIES } : own;
    return { id, table, login: own?.requires_openai_auth ? login : undefined };
  }
  // The built-in provider's retries cannot be turned off, so this is a copy of it.
  const base_url = config.openai_base_url || env.OPENAI_BASE_URL || undefined;
  const copy = { name: "OpenAI", base_url, ...NO_RETRIES };
  // OPENAI_BASE_URL may have been set for some other program's server, which must not be sent a ChatGPT login.
  if (login && !env.CODEX_API_KEY && (config.openai_base_url || !base_url))
    return { id: "fieldwork", table: { ...copy, requires_openai_auth: true }, login };
  const env_key = ["CODEX_API_KEY", "OPENAI_API_KEY"].find((name) => env[name]);
  if (!env_key && !base_url) throw new TransportFailure("lasting", "Codex is not logged in", LOG_IN);
  return { id: "fieldwork", table: { ...copy, env_key } };
}
