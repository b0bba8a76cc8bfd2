import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { BIN, type Sandbox } from "./sandbox.ts";

/** Connects the client of the SDK's version 1, which speaks the older protocols, to the built server. */
export async function connect(repo: Sandbox, ...args: string[]) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [BIN, "mcp", ...args],
    cwd: repo.dir,
    env: repo.env,
    stderr: "ignore",
  });
  const client = new Client({ name: "tester", version: "1" });
  await client.connect(transport);
  const gone = new Promise((resolve) => {
    client.onclose = resolve;
  });
  const close = () => Promise.all([client.close(), gone]);
  onTestFinished(close);
  const attempt = async (name: string, given: object = {}) =>
    JSON.parse((await client.callTool({ name, arguments: given })).content[0].text);
  const call = async (name: string, given: object = {}) => {
    const result = await attempt(name, given);
    expect(result.error, name).toBeUndefined();
    return result;
  };
  const found = async (query: string) => (await call("search", { query })).items;
  return { client, attempt, call, found, close, gone, pid: transport.pid };
}
