import { setTimeout as sleep } from "node:timers/promises";
import { BIN } from "../../project.ts";
import { serving } from "../mcp-client.ts";
import { type Clone, GUIDE, PATTERN, question, task } from "./clone.ts";
import type { Keep } from "./waits.ts";

/** An agent thinks between its calls, for seconds as a rule. This is long enough for each to ask git afresh what has changed. */
const PAUSE_MS = 300;
/** Before the first call, a person types a prompt and a model reads it. */
const PROMPT_MS = 3000;

/** One connection. Its start lasts until the client is connected. */
export async function mcp(clone: Clone, keep: Keep): Promise<void> {
  const fixed = clone.breakLinks();
  clone.commit();
  await clone.embed();
  await serving({ args: [BIN, "mcp", "--as", "claude"], cwd: clone.root, env: clone.env }, async (call, started) => {
    keep("MCP: start", { ms: performance.now() - started, stdout: "" }, "");
    const ask = async (tool: string, args: Record<string, unknown>): Promise<{ ms: number; stdout: string }> => {
      await sleep(PAUSE_MS);
      const { ms, result } = await call(tool, args);
      return { ms, stdout: JSON.stringify(result) };
    };
    await sleep(PROMPT_MS);
    // A session has about two such searches, so the first counts as much as the second.
    const first = await ask("search", { query: question() });
    clone.editCode();
    const second = await ask("search", { query: question() });
    keep("MCP: search, changed", { ...second, ms: (first.ms + second.ms) / 2 }, fixed);
    keep("MCP: search, repeated", await ask("search", { query: question() }), GUIDE);
    keep("MCP: match", await ask("match", { text: task() }), PATTERN);
    clone.editCode();
    keep("MCP: drift", await ask("drift", { paths: [GUIDE] }), fixed);
    keep("MCP: add", await ask("add", { field: "notes", text: `The ferry left at ${Date.now()}.` }), /"id":"notes\//);
  });
  await clone.fieldwork("reject", "last");
  clone.commit();
}
