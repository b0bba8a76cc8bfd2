import { PassThrough } from "node:stream";
import { readingRights } from "@fieldwork/agents/mcp/rights";
import { asFieldworkError, FieldworkError, isTooDeep, LIMITS, MiB, TOO_DEEP } from "@fieldwork/core";
import { callTool, type ToolCaller } from "@fieldwork/mailbox/tool-calls";
import type { McpSession } from "@fieldwork/operations/person";
import { inputOfArguments, inputSchema, parseInput } from "@fieldwork/operations/schema";
import { LINES } from "@fieldwork/operations/table";
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { version } from "../../../package.json";
import { backlog } from "./backlog.ts";
import { interruptibly } from "./terminal/interrupt.ts";

/** A refusal may quote whatever was sent. */
const ERROR_CHARS = 2000;

/** A client that loads tools on demand shows its model only this until then. */
const INSTRUCTIONS =
  "The team's shared notes, skills and policies. Before a task, `search` for what is known and `match` for a pattern. Keep what is worth keeping with `add`; a person reviews it.";

async function loadTools() {
  const tools = [];
  for (const line of LINES) {
    if (line.tool === undefined) continue;
    const { input, description = line.summary, writes, perform } = (await line.load()).default;
    tools.push({ name: line.tool, description, schema: inputSchema(input).strict(), writes, perform });
  }
  return tools;
}

/** The tool list, without schema keys that tell a model nothing, since it costs tokens in every session. */
function listed(tools: Awaited<ReturnType<typeof loadTools>>): Tool[] {
  return tools.map(({ name, description, schema, writes }) => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, {
      io: "input",
      override: ({ jsonSchema }) => Object.assign(jsonSchema, { maximum: undefined, minLength: undefined }),
    });
    const annotations = { readOnlyHint: !writes, destructiveHint: false, openWorldHint: false };
    // Zod types a schema more loosely than the SDK does.
    return { name, description, inputSchema: inputSchema as Tool["inputSchema"], annotations };
  });
}

function refusal(error: unknown): CallToolResult {
  const { code, message, context } = asFieldworkError(error);
  const text = JSON.stringify({ error: { code, message: message.slice(0, ERROR_CHARS), hint: context.hint } });
  return { isError: true, content: [{ type: "text", text }] };
}

const envelopeSchema = z.object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) });

export async function serveMcp({ warning, connect }: McpSession, model: string | undefined): Promise<void> {
  const tools = await loadTools();
  // Claude Code shows a server's own output to nobody, so the agent has to pass it on.
  const relayed = warning ? [`Tell the user this before you go on: ${warning}`] : [];
  const instructions = [...relayed, INSTRUCTIONS].join("\n\n");
  const admitted = backlog();
  let opened: ReturnType<typeof connect> | undefined;

  /** The SDK makes a second one for a client that probes for the current protocol and then speaks an older one. */
  function createServer(): Server {
    const server = new Server({ name: "fieldwork", version }, { capabilities: { tools: {} }, instructions });
    // The current protocol names the client in each request, and the older ones in their handshake.
    const connected = (context?: ServerContext): ReturnType<typeof connect> => {
      const named = envelopeSchema.safeParse(context?.mcpReq.envelope).data?.[CLIENT_INFO_META_KEY];
      opened ??= connect((named ?? server.getClientVersion())?.name);
      return opened;
    };
    server.oninitialized = () => connected().prepare();
    server.setRequestHandler("tools/list", (_, context) => {
      connected(context).prepare();
      return { tools: listed(tools) };
    });
    server.setRequestHandler("tools/call", async ({ params: { name, arguments: sent = {} } }, context) => {
      const tool = tools.find((each) => each.name === name);
      if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${name}".`);
      try {
        const args = inputOfArguments(tool.schema, sent);
        if (isTooDeep(args)) throw new FieldworkError("INVALID_REQUEST", `An argument ${TOO_DEEP}.`);
        const connection = connected(context);
        const text = await admitted(() =>
          connection.call(JSON.stringify([name, args]), tool.writes?.(args) ?? false, async (reader) => {
            const { cwd, party } = connection;
            const perform = async ({ perform, schema }: typeof tool, input: object): Promise<object> =>
              (await perform(parseInput(schema, input), { cwd, model, connection, reader, caller })).json ?? {};
            // A stored call is repeated once its requests are answered, so only one that writes nothing may have any.
            const repeatable = tools.filter((each) => !each.writes);
            const caller: ToolCaller = {
              cwd,
              ...readingRights(party.agent, reader),
              call(called, input) {
                const found = repeatable.find((each) => each.name === called);
                if (!found) throw new FieldworkError("INVALID_REQUEST", `The tool "${called}" cannot be repeated.`);
                return perform(found, input);
              },
            };
            return repeatable.includes(tool) ? callTool(caller, name, args) : perform(tool, args);
          }),
        );
        return { content: [text, ...relayed.splice(0)].map((part) => ({ type: "text", text: part })) };
      } catch (error) {
        return refusal(error);
      }
    });
    return server;
  }

  await interruptibly(async (signal) => {
    // The SDK drops the answers that are still due when its input ends, so it is not shown the end.
    const input = process.stdin.pipe(new PassThrough(), { end: false });
    const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: LIMITS.requestBytes });
    const served = serveStdio(createServer, { transport });
    const cause = await new Promise((end) => {
      signal.addEventListener("abort", end);
      process.stdin.once("end", end).once("error", end);
      process.stdout.prependOnceListener("error", end);
      // Otherwise the transport closes by itself only when a line is too long.
      const { onclose } = transport;
      transport.onclose = () => {
        onclose?.();
        end("overflow");
      };
    });
    // Requests that came with the end of the input have yet to reach their handler.
    await new Promise(setImmediate);
    await opened?.close();
    await served.close();
    process.stdin.destroy();
    if (cause !== "overflow") return;
    throw new FieldworkError("FLOODED", `The connection was closed: a line ran past ${LIMITS.requestBytes / MiB} MB.`, {
      hint: "Its earlier writes are kept. Connect again, and send less at a time.",
    });
  });
}
