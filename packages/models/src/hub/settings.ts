import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Half of huggingface_hub's default, because a person is waiting and the lexical fallback exists. */
const DEFAULT_TIMEOUT_SECONDS = 5;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface HubSettings {
  endpoint: string;
  cacheFolder: string;
  offline: boolean;
  token?: string;
  /** How long the server may stay silent, before or during a response. */
  timeoutMs: number;
}

/** Reads the variables that huggingface_hub documents. An empty one counts as unset. */
export function hubSettings(env: NodeJS.ProcessEnv): HubSettings {
  const home = env.HOME || homedir();
  const hubHome = env.HF_HOME || join(env.XDG_CACHE_HOME || "~/.cache", "huggingface");
  const cacheFolder = (env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE || join(hubHome, "hub"))
    .replace(/^~(?=$|[\\/])/, () => home)
    .replace(/\$(\w+)|\$\{(\w+)\}/g, (whole, bare?: string, braced?: string) => env[bare ?? braced ?? ""] ?? whole);
  const seconds = Number(env.HF_HUB_DOWNLOAD_TIMEOUT);
  return {
    endpoint: (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, ""),
    cacheFolder: resolve(cacheFolder),
    offline: /^(1|on|yes|true)$/i.test(env.HF_HUB_OFFLINE || env.TRANSFORMERS_OFFLINE || ""),
    token: env.HF_TOKEN?.trim() || undefined,
    timeoutMs: Math.min(1000 * (seconds > 0 ? seconds : DEFAULT_TIMEOUT_SECONDS), LONGEST_TIMER_MS),
  };
}
