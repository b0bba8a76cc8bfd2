import { asFieldworkError, FieldworkError, isTooDeep, LIMITS, MiB, TOO_DEEP } from "@fieldwork/core";
import type { McpSession } from "@fieldwork/operations/person";
import { inputOfArguments, inputSchema, parseInput } from "@fieldwork/operations/schema";
import { LINES } from "@fieldwork/operations/table";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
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
function listed(tools: Awaited<ReturnType<typeof loadTools>>): object[] {
  return tools.map(({ name, description, schema, writes }) => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, {
      io: "input",
      override: ({ jsonSchema }) => Object.assign(jsonSchema, { maximum: undefined, minLength: undefined }),
    });
    const annotations = { readOnlyHint: !writes, destructiveHint: false, openWorldHint: false };
    return { name, description, inputSchema, annotations };
  });
}

function refusal(error: unknown): CallToolResult {
  const { code, message, context } = asFieldworkError(error);
  const text = JSON.stringify({ error: { code, message: message.slice(0, ERROR_CHARS), hint: context.hint } });
  return { isError: true, content: [{ type: "text", text }] };
}

export async function serveMcp({ warning, connect }: McpSession, model: string | undefined): Promise<void> {
  const tools = await loadTools();
  // Claude Code shows a server's own output to nobody, so the agent has to pass it on.
  const relayed = warning ? [`Tell the user this before you go on: ${warning}`] : [];
  const server = new Server(
    { name: "fieldwork", version },
    { capabilities: { tools: {} }, instructions: [...relayed, INSTRUCTIONS].join("\n\n") },
  );
  let opened: ReturnType<typeof connect> | undefined;
  const connected = (): ReturnType<typeof connect> => {
    opened ??= connect(server.getClientVersion()?.name);
    return opened;
  };
  const admitted = backlog();
  server.oninitialized = () => connected().prepare();
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed(tools) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: sent = {} } }) => {
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool "${name}".`);
    try {
      const args = inputOfArguments(tool.schema, sent);
      if (isTooDeep(args)) throw new FieldworkError("INVALID_REQUEST", `An argument ${TOO_DEEP}.`);
      const connection = connected();
      const text = await admitted(() =>
        connection.call(JSON.stringify([name, args]), tool.writes?.(args) ?? false, async (reader) => {
          const agent = { cwd: connection.cwd, model, connection, reader };
          return (await tool.perform(parseInput(tool.schema, args), agent)).json ?? {};
        }),
      );
      return { content: [text, ...relayed.splice(0)].map((part) => ({ type: "text", text: part })) };
    } catch (error) {
      return refusal(error);
    }
  });
  await interruptibly(async (signal) => {
    const gone = new Promise((end) => {
      signal.addEventListener("abort", end);
      process.stdin.once("end", end);
      process.stdout.once("error", end);
      // The transport closes by itself only when a line is too long.
      server.onclose = () => end("overflow");
    });
    await server.connect(new StdioServerTransport(undefined, undefined, { maxBufferSize: LIMITS.requestBytes }));
    const cause = await gone;
    // Requests that came with the end of the input have yet to reach their handler.
    await new Promise(setImmediate);
    await opened?.close();
    await server.close();
    if (cause !== "overflow") return;
    process.stdin.destroy();
    throw new FieldworkError("FLOODED", `The connection was closed: a line ran past ${LIMITS.requestBytes / MiB} MB.`, {
      hint: "Its earlier writes are kept. Connect again, and send less at a time.",
    });
  });
}
