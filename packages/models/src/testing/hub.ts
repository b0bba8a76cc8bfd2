import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { onTestFinished } from "vitest";
import * as z from "zod";
import type { Catalog, PinnedModel } from "../catalog.ts";

export const CONTENT = Buffer.from("not really weights ".repeat(1000));
export const SHA256 = createHash("sha256").update(CONTENT).digest("hex");

function toyModel(id: string): PinnedModel {
  return { id, files: [{ name: "onnx/weights.bin", bytes: CONTENT.length, sha256: SHA256 }] };
}

export const TOY_CATALOG: Catalog = { embed: toyModel("toy/embed"), judge: toyModel("toy/judge") };

export type Respond = (response: ServerResponse, path: string, headers: IncomingHttpHeaders) => unknown;

export const serveWhole: Respond = (response) => response.end(CONTENT);
export const serveHalf: Respond = (response) => response.write(CONTENT.subarray(0, CONTENT.length / 2));

/** A hub on the loopback interface, which lasts for one test. */
export async function startHub(respond: Respond): Promise<{ endpoint: string; requests: string[]; stop(): void }> {
  const requests: string[] = [];
  const server = createServer(({ url = "", headers }, response) => {
    requests.push(url);
    respond(response, url, headers);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = (): void => server.close().closeAllConnections();
  onTestFinished(stop);
  const { port } = z.object({ port: z.int() }).parse(server.address());
  return { endpoint: `http://127.0.0.1:${port}`, requests, stop };
}
