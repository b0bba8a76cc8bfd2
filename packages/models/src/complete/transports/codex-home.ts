import { symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "smol-toml";
import type { CodexProvider } from "./codex-provider.ts";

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

/**
 * Writes a temporary Codex home for one call. In the user's own home, `$name` in a note would attach that skill, and
 * their AGENTS.md would join every prompt, whatever the settings say.
 */
export async function writeHome(home: string, model: string, system: string, provider: CodexProvider): Promise<void> {
  const { id, table, login } = provider;
  const catalog = join(home, "catalog.json");
  const lines = Object.entries({ ...SETTINGS, model_catalog_json: catalog, model_provider: id }).map(
    ([key, value]) => `${key} = ${JSON.stringify(value)}\n`,
  );
  if (table) lines.push(stringify({ model_providers: { [id]: table } }));
  // A link, not a copy, so that a token that Codex renews is renewed for the user too.
  if (login) await symlink(login, join(home, "auth.json"));
  // The round trip through UTF-8 replaces lone surrogates, whose JSON escapes Codex cannot read.
  await writeFile(catalog, JSON.stringify(catalogOf(model, Buffer.from(system).toString())));
  await writeFile(join(home, "config.toml"), lines.join(""));
}
