import * as z from "zod";
import {
  type CompletionCall,
  type CompletionReply,
  failureOfStatus,
  type Transport,
  TransportFailure,
} from "../transport.ts";
import { writeHome } from "./codex-home.ts";
import { LOG_IN, providerOf } from "./codex-provider.ts";
import { type CommandOutput, jsonLines, type ModelCommand, noResultFailure, runInScratch } from "./command.ts";

const count = z.int().nonnegative();
const eventLine = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({ type: z.literal("turn.completed"), usage: z.object({ input_tokens: count, output_tokens: count }) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

async function commandFor(
  model: string,
  env: NodeJS.ProcessEnv,
  call: CompletionCall,
  home: string,
): Promise<ModelCommand> {
  await writeHome(home, model, call.system, providerOf(env));
  return {
    program: "codex",
    from: "@openai/codex",
    // `--strict-config`: a version that does not know one of our settings must fail, not run with that tool on.
    args: [
      "exec",
      "--json",
      "--ephemeral",
      "--strict-config",
      "--skip-git-repo-check",
      "-s",
      "read-only",
      "-m",
      model,
      "-",
    ],
    env: { ...env, HOME: home, USERPROFILE: home, CODEX_HOME: home },
    input: `Request:\n${call.prompt}`,
  };
}

/** Classifies a failure from Codex's message, which may or may not hold the HTTP status. */
function failureOf(said: string): TransportFailure {
  const status = /status:? (\d{3})/.exec(said)?.[1];
  if (status) return failureOfStatus(Number(status), said, LOG_IN);
  if (/usage limit|quota|log ?in|sign in|refresh token/i.test(said))
    return new TransportFailure("lasting", said, `Check the account's limits. ${LOG_IN}`);
  if (/error sending request|connection (?:failed|refused)/i.test(said))
    return new TransportFailure("unreachable", said, "Check the network, and OPENAI_BASE_URL.");
  // The body of a 400 is passed on as it is.
  return new TransportFailure(said.startsWith("{") ? "refused" : "busy", said);
}

function replyOf(output: CommandOutput): CompletionReply {
  let text = "";
  for (const event of jsonLines(output).flatMap((value) => eventLine.safeParse(value).data ?? [])) {
    if (event.type === "turn.failed") throw failureOf(event.error.message);
    if (event.type === "item.completed") text = event.item.text;
    else {
      const { input_tokens: input, output_tokens } = event.usage;
      return { text, tokens: input > 0 ? { input, output: output_tokens } : undefined };
    }
  }
  throw noResultFailure("codex", "0.177", output);
}

// Codex has no limit on a reply's length, so `max_tokens` is ignored.
export function connect(model: string, env: NodeJS.ProcessEnv): Transport {
  return {
    address: () => {
      const { id, table } = providerOf(env);
      return `${id} ${table?.base_url ?? ""}`;
    },
    local: false,
    send: async (call, signal) => replyOf(await runInScratch((own) => commandFor(model, env, call, own), signal)),
  };
}
