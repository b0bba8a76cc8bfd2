import type { CompleterOptions } from "../options.ts";
import { type AgentRequest, type CompletionCall, formOf, type Transport, TransportFailure } from "../transport.ts";

/** A batch states each schema once, by itself. */
const requestOf = ({ system, prompt, schema }: CompletionCall): AgentRequest => ({
  system: schema ? system.slice(0, -formOf(schema).length).trim() || "Answer each request." : system,
  prompt,
  schema,
});

/** The coding agent that the user is talking to, which finds the requests in a mailbox. */
export function connect({ mailbox, timeoutMs, onEvent }: CompleterOptions): Transport {
  const patience = { ms: timeoutMs, tell: (notice: string) => onEvent({ type: "agent", notice }) };
  return {
    address: () => "",
    local: true,
    batches: true,
    holds: (call) => mailbox?.holds(requestOf(call)) ?? false,
    async send(call, signal) {
      if (!mailbox) throw new TransportFailure("lasting", "no agent can answer here", "Choose another model.");
      return { text: await mailbox.ask(requestOf(call), patience, signal), usd: 0 };
    },
  };
}
