import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { redactError } from "../secrets.ts";
import {
  type CompletionCall,
  type CompletionReply,
  failureOfStatus,
  type Transport,
  TransportFailure,
} from "../transport.ts";
import { claudeConnection } from "./claude-settings.ts";
import { type CommandOutput, jsonLines, type ModelCommand, noResultFailure, runInScratch } from "./command.ts";

// An administrator's machine-wide settings still apply to every call: the isolation below does not turn them off.
const LOG_IN = "Run `claude auth login`, or set ANTHROPIC_API_KEY to a valid key.";

/** `--tools ""` alone would still run hooks and MCP servers, and `--bare` would drop a subscription's login. */
const ISOLATION = [
  ...["--tools", "", "--setting-sources", ""],
  ...["--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"],
];

const count = z.int().nonnegative().catch(0);
const resultLine = z.object({
  type: z.literal("result"),
  /** `subtype` says "success" even when the API refused. */
  is_error: z.boolean(),
  result: z.string().catch(""),
  num_turns: count,
  api_error_status: z.int().optional().catch(undefined),
  total_cost_usd: z.number().positive().optional().catch(undefined),
  usage: z
    .object({
      input_tokens: count,
      cache_creation_input_tokens: count,
      cache_read_input_tokens: count,
      output_tokens: count,
      output_tokens_details: z.object({ thinking_tokens: count }).optional().catch(undefined),
    })
    .optional(),
});

async function commandFor(
  model: string,
  env: NodeJS.ProcessEnv,
  call: CompletionCall,
  own: string,
): Promise<ModelCommand> {
  const [system, settings] = [join(own, "system.txt"), join(own, "settings.json")];
  const { env: configured, ...credentials } = claudeConnection(env);
  await Promise.all([writeFile(system, call.system), writeFile(settings, JSON.stringify(credentials))]);
  return {
    program: "claude",
    from: "@anthropic-ai/claude-code",
    // `--json-schema` is not used: it works by offering a tool, and takes only draft 7.
    args: [
      "-p",
      "--output-format",
      "json",
      "--model",
      model,
      "--max-turns",
      "1",
      "--system-prompt-file",
      system,
      "--settings",
      settings,
      ...ISOLATION,
    ],
    env: {
      ...env,
      ...configured,
      // Set inside a Claude Code session, where it can stop another from starting.
      CLAUDECODE: undefined,
      // Otherwise `@path` in a note attaches that file.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(call.maxTokens),
      MAX_THINKING_TOKENS: "0",
    },
    // A prompt that starts with a slash can be taken for a command.
    input: `Request:\n${call.prompt}`,
  };
}

function replyOf(output: CommandOutput, env: NodeJS.ProcessEnv): CompletionReply {
  const line = jsonLines(output)
    .flatMap((value) => resultLine.safeParse(value).data ?? [])
    .at(-1);
  if (!line) throw noResultFailure("claude", "2.1", output);
  const { is_error, num_turns, api_error_status, usage, total_cost_usd: usd } = line;
  const tokens = usage && {
    input: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    output: usage.output_tokens,
  };
  if (!is_error && num_turns <= 1) return { text: line.result, tokens, usd };
  // The model asked for a tool, or ran too long and was continued, which leaves only its last piece in `result`. Such a
  // reply is billed, but has no usable text.
  const thought = Boolean(usage?.output_tokens_details?.thinking_tokens);
  if (tokens?.output) return { text: "", tokens, usd, ending: thought ? "thinking" : undefined };
  const result = redactError(line.result, claudeConnection(env).env ?? {});
  if (api_error_status) throw failureOfStatus(api_error_status, result, LOG_IN);
  if (/log ?in|logged in|API key/i.test(result)) throw new TransportFailure("lasting", result, LOG_IN);
  if (/connect/i.test(result))
    throw new TransportFailure("unreachable", result, "Check the network, and ANTHROPIC_BASE_URL.");
  throw new TransportFailure("busy", result);
}

export function connect(model: string, env: NodeJS.ProcessEnv): Transport {
  return {
    address: () => ({ ...env, ...claudeConnection(env).env }).ANTHROPIC_BASE_URL ?? "",
    local: false,
    send: async (call, signal) => replyOf(await runInScratch((own) => commandFor(model, env, call, own), signal), env),
  };
}
