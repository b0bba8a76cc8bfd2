import { existsSync } from "node:fs";
import { symlink, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Failure } from "../transport.ts";

export const LOG_IN = "Run `codex login`, or set CODEX_API_KEY to a valid key.";

/** Each of these offers the model a tool, runs something, or contacts a service beside the model's. */
const FEATURES_OFF = [
  ...["shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "browser_use", "computer_use"],
  ...["goals", "sleep_tool", "tool_suggest", "hooks", "memories", "apps", "plugins", "remote_plugin"],
  ...["daemon_auto_start", "api_key_model_discovery", "unbounded_connection_retries"],
];

const SETTINGS = {
  approval_policy: "never",
  web_search: "disabled",
  check_for_update_on_startup: false,
  project_doc_max_bytes: 0,
  project_root_markers: [],
  include_environment_context: false,
  include_permissions_instructions: false,
  "analytics.enabled": false,
  "agents.enabled": false,
  "skills.bundled.enabled": false,
  "skills.include_instructions": false,
  "tools.experimental_request_user_input.enabled": false,
  "tools.update_plan.enabled": false,
  ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
  // The built-in provider's retries cannot be turned off, so this is a copy of it.
  model_provider: "fieldwork",
  "model_providers.fieldwork.name": "OpenAI",
  "model_providers.fieldwork.request_max_retries": 0,
  "model_providers.fieldwork.stream_max_retries": 0,
};

/** Codex's own catalog gives each model tools that no setting removes, such as a JavaScript runner. This gives none. */
function catalogOf(model: string, system: string): object {
  const entry = {
    slug: model,
    display_name: model,
    base_instructions: system,
    shell_type: "disabled",
    experimental_supported_tools: [],
    supported_reasoning_levels: [],
    support_verbosity: false,
    supported_in_api: true,
    visibility: "list",
    priority: 1,
    truncation_policy: { mode: "tokens", limit: 10_000 },
  };
  return { models: [entry] };
}

/** Links the user's login into `home`, or names the variable that holds a key. */
async function credentials(
  home: string,
  env: NodeJS.ProcessEnv,
): Promise<Record<string, string | boolean | undefined>> {
  const login = resolve(env.CODEX_HOME || join(env.HOME || homedir(), ".codex"), "auth.json");
  const base_url = env.OPENAI_BASE_URL || undefined;
  // OPENAI_BASE_URL may have been set for some other server, which must not be sent a ChatGPT login.
  if (!env.CODEX_API_KEY && !base_url && existsSync(login)) {
    // A link, not a copy, so that a token that Codex renews is renewed for the user too.
    await symlink(login, join(home, "auth.json"));
    return { requires_openai_auth: true };
  }
  const env_key = ["CODEX_API_KEY", "OPENAI_API_KEY"].find((name) => env[name]);
  if (!env_key && !base_url) throw new Failure("lasting", "Codex is not logged in", LOG_IN);
  return { base_url, env_key };
}

/**
 * Fills a folder that serves Codex as its home for one call. With the user's own, `$name` in a note attaches that skill
 * and their AGENTS.md joins every prompt, whatever the settings say.
 */
export async function furnish(home: string, model: string, system: string, env: NodeJS.ProcessEnv): Promise<void> {
  const catalog = join(home, "catalog.json");
  const provider = Object.entries(await credentials(home, env)).map(([key, value]) => [
    `model_providers.fieldwork.${key}`,
    value,
  ]);
  const lines = [...Object.entries({ ...SETTINGS, model_catalog_json: catalog }), ...provider]
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  // Through UTF-8 first, because Codex cannot read the escape that JSON gives half a surrogate pair.
  await writeFile(catalog, JSON.stringify(catalogOf(model, Buffer.from(system).toString())));
  await writeFile(join(home, "config.toml"), lines.join(""));
}
