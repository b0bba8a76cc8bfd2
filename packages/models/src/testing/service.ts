import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import * as z from "zod";

export interface Asked {
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: Record<string, unknown>;
  at: number;
}

/** Returns the model's words, or nothing when it has dealt with the response itself. */
export type Script = (asked: Asked, response: ServerResponse, count: number) => unknown;

export const USAGE = { input: 100, output: 10 };

export function sendJson(response: ServerResponse, status: number, body: object, headers: object = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export function sendError(response: ServerResponse, status: number, message: string, headers: object = {}): void {
  sendJson(response, status, { type: "error", error: { type: "error", message } }, headers);
}

function sendEvents(response: ServerResponse, events: { type: string; [key: string]: unknown }[]): void {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

export function sendChat(response: ServerResponse, content: string, usage: object | undefined): void {
  sendJson(response, 200, { choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }], usage });
}

/** Anthropic's Messages API, with one block of text or one tool call. */
export function sendMessage(
  { body }: Asked,
  response: ServerResponse,
  block: Record<string, unknown>,
  stop = "end_turn",
  thinking_tokens = 0,
): void {
  const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output, output_tokens_details: { thinking_tokens } };
  const message = {
    id: `msg_${Math.random().toString(36).slice(2)}`,
    type: "message",
    role: "assistant",
    model: body.model,
    usage,
  };
  if (!body.stream) {
    sendJson(response, 200, { ...message, content: [block], stop_reason: stop });
    return;
  }
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  sendEvents(response, [
    { type: "message_start", message: { ...message, content: [] } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: stop }, usage },
    { type: "message_stop" },
  ]);
}

/** OpenAI's Responses API, with one item. */
export function sendItem(response: ServerResponse, item: object): void {
  const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output, total_tokens: USAGE.input + USAGE.output };
  sendEvents(response, [
    { type: "response.created", response: { id: "resp_1" } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: "resp_1", usage } },
  ]);
}

function say(asked: Asked, response: ServerResponse, text: string): void {
  if (asked.path.includes("/messages")) sendMessage(asked, response, { type: "text", text });
  else if (asked.path.includes("/responses"))
    sendItem(response, { type: "message", role: "assistant", id: "msg_1", content: [{ type: "output_text", text }] });
  else sendChat(response, text, { prompt_tokens: USAGE.input, completion_tokens: USAGE.output });
}

/** A scripted model on the loopback interface that speaks all three APIs, and lasts for one test. */
export async function startService(
  script: Script,
): Promise<{ url: string; requests: Asked[]; tunnels: string[]; stop(): void }> {
  const requests: Asked[] = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => "");
    if (request.method !== "POST" || raw === "") return void response.writeHead(404).end();
    const asked = { path: request.url ?? "", headers: request.headers, raw, body: JSON.parse(raw), at: Date.now() };
    const words = await script(asked, response, requests.push(asked));
    if (typeof words === "string") say(asked, response, words);
  });
  const tunnels: string[] = [];
  server.on("connect", ({ url = "" }, socket) => {
    tunnels.push(url);
    socket.destroy();
  });
  server.on("upgrade", (_, socket) => socket.on("error", () => undefined).end("HTTP/1.1 426 Upgrade Required\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = (): void => server.close().closeAllConnections();
  onTestFinished(stop);
  const { port } = z.object({ port: z.int() }).parse(server.address());
  return { url: `http://127.0.0.1:${port}`, requests, tunnels, stop };
}

/** The same as this process's only proxy. It answers plain requests itself, and refuses tunnels. */
export async function startProxy(): ReturnType<typeof startService> {
  const proxy = await startService(() => "Proxied.");
  useProxy(proxy.url);
  return proxy;
}

export function useProxy(url: string): void {
  for (const name of ["http_proxy", "https_proxy"]) vi.stubEnv(name, url);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  onTestFinished(() => void vi.unstubAllEnvs());
}
