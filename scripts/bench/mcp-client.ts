import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import * as z from "zod";

const reply = z.object({ isError: z.literal(false).optional(), content: z.tuple([z.object({ text: z.string() })]) });

/** The clock stops when the SDK's client has the reply, before its text is parsed. */
export type Call = (name: string, args: Record<string, unknown>) => Promise<{ ms: number; result: unknown }>;

export interface Server {
  args: string[];
  cwd: string;
  env?: Record<string, string>;
}

/** Starts a Node program as an MCP server for `work`, which is told when that began. */
export async function serving(
  { args, cwd, env: own }: Server,
  work: (call: Call, started: number) => Promise<void>,
): Promise<void> {
  const client = new Client({ name: "bench", version: "1" });
  const env = { ...getDefaultEnvironment(), ...own };
  const transport = new StdioClientTransport({ args, cwd, command: process.execPath, env, stderr: "ignore" });
  const started = performance.now();
  await client.connect(transport);
  try {
    await work(async (name, args) => {
      const start = performance.now();
      const answer = await client.callTool({ name, arguments: args });
      const ms = performance.now() - start;
      const { data } = reply.safeParse(answer);
      if (!data) throw new Error(`${name} failed: ${JSON.stringify(answer).slice(0, 600)}`);
      return { ms, result: JSON.parse(data.content[0].text) };
    }, started);
  } finally {
    await client.close();
  }
}
