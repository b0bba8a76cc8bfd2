import { Connection } from "@fieldwork/agents/connection/connection";
import { whyUnguarded } from "@fieldwork/agents/connection/safeguards";
import { TOOLS } from "@fieldwork/agents/connection/tools";
import { folderOf } from "@fieldwork/agents/setup/place";
import { asFieldworkError, FieldworkError } from "@fieldwork/core/errors";
import { isTooDeep, LIMITS, MiB, TOO_DEEP } from "@fieldwork/core/limits";
import { noticeOf } from "@fieldwork/runtime/run";
import { inWorkspace } from "@fieldwork/workspace/workspace";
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
import { version } from "../../../../package.json";
import { backlog } from "../backlog.ts";
import { type Context, type Outcome, print } from "../outcome.ts";
import { tripHeadline } from "../render/trips.ts";
import { BUNDLED, interruptibly } from "../running.ts";

/** A refusal may quote whatever was sent. */
const ERROR_CHARS = 2000;

/** A client that loads tools on demand shows its model only this until then. */
const INSTRUCTIONS =
  "The team's shared notes, skills and policies. Before a task, `search` for what is known and `match` for a pattern. Keep what is worth keeping with `add`; a person reviews it.";

interface Flags {
  as?: string;
  field?: string[];
  read?: string[];
  workspace?: string;
  model?: string;
}

/** A model pays for every byte of this list in every session, so what tells it nothing is left out. */
function listed(): object[] {
  return Object.entries(TOOLS).map(([name, { description, input, writes }]) => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(input, {
      override: ({ jsonSchema }) => Object.assign(jsonSchema, { maximum: undefined, minLength: undefined }),
    });
    return {
      name,
      description,
      inputSchema,
      annotations: { readOnlyHint: !writes, destructiveHint: false, openWorldHint: false },
    };
  });
}

export async function run(context: Context, { as, field, read, workspace, model }: Flags): Promise<Outcome> {
  const cwd = await folderOf(context.cwd, workspace);
  // A folder with no workspace fails here, where the client shows it, and not at the first call.
  const repository = await inWorkspace(cwd, async (opened) => opened.repository);
  const { CLAUDE_PROJECT_DIR: project, FIELDWORK_DISPATCH: dispatch } = process.env;
  // Inside a run, the agent's files are judged when it ends.
  const remedy =
    (as === "claude" || project !== undefined) && !dispatch
      ? whyUnguarded(repository, project ?? context.cwd)
      : undefined;
  const warning =
    remedy &&
    `This session is unguarded: Claude Code runs none of Fieldwork's hooks here, so no policy holds for its edits and commands. ${remedy}, then start Claude Code again.`;
  if (warning) print(process.stderr, warning);
  // Claude Code shows a server's own output to nobody, so the agent has to pass it on.
  const relayed = warning ? [`Tell the user this before you go on: ${warning}`] : [];
  const server = new Server(
    { name: "fieldwork", version },
    { capabilities: { tools: {} }, instructions: [...relayed, INSTRUCTIONS].join("\n\n") },
  );
  let connection: Connection | undefined;
  const connected = (): Connection => {
    connection ??= new Connection(cwd, {
      ...{
        agent:
          as ??
          (server
            .getClientVersion()
            ?.name.replace(/[^\w.-]+/g, "-")
            .slice(0, 40) ||
            "agent"),
        field,
        read,
      },
      starter: {
        ...{ ...BUNDLED, model, signal: new AbortController().signal },
        onEvent: (event) =>
          print(process.stderr, event.type === "trip" ? tripHeadline(event.trip) : (noticeOf(event) ?? "")),
      },
    });
    return connection;
  };
  const admitted = backlog();
  server.oninitialized = () => connected().prepare();
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed() }));
  server.setRequestHandler(
    CallToolRequestSchema,
    async ({ params: { name, arguments: args = {} } }): Promise<CallToolResult> => {
      const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
      if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool "${name}".`);
      try {
        if (isTooDeep(args)) throw new FieldworkError("INVALID_REQUEST", `An argument ${TOO_DEEP}.`);
        const text = await admitted(() =>
          connected().call(JSON.stringify([name, args]), tool.writes?.(args) ?? false, (reader) =>
            tool.run(connected(), reader, args),
          ),
        );
        return { content: [text, ...relayed.splice(0)].map((part) => ({ type: "text", text: part })) };
      } catch (error) {
        const { code, message, context } = asFieldworkError(error);
        return {
          isError: true,
          content: [
            {
              type: "text",
              text: JSON.stringify({ error: { code, message: message.slice(0, ERROR_CHARS), hint: context.hint } }),
            },
          ],
        };
      }
    },
  );
  // Standard output is the protocol's.
  context.json = false;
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
    await connection?.close();
    await server.close();
    if (cause !== "overflow") return;
    process.stdin.destroy();
    throw new FieldworkError("FLOODED", `The connection was closed: a line ran past ${LIMITS.requestBytes / MiB} MB.`, {
      hint: "Its earlier writes are kept. Connect again, and send less at a time.",
    });
  });
  return { json: {}, text: () => "" };
}
