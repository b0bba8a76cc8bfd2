import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { readUserSettings } from "./user-settings.ts";

/** The keys that say where requests go and who pays. All others, such as hooks and plugins, are left behind. */
const connection = z.object({
  env: z.record(z.string(), z.coerce.string()).optional(),
  apiKeyHelper: z.string().optional(),
  awsAuthRefresh: z.string().optional(),
  awsCredentialExport: z.string().optional(),
  gcpAuthRefresh: z.string().optional(),
  modelOverrides: z.record(z.string(), z.string()).optional(),
});

export type ClaudeConnection = z.infer<typeof connection>;

/** How the user's own Claude Code reaches its service. Without this, notes meant for a gateway would go to Anthropic. */
export function claudeConnection(env: NodeJS.ProcessEnv): ClaudeConnection {
  const file = join(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude"), "settings.json");
  return readUserSettings(file, JSON.parse, connection) ?? {};
}
