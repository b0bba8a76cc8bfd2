import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { Topic } from "@fieldwork/canvas/canvas";
import { asFieldworkError, type ErrorCode, FieldworkError, LIMITS, messageOf } from "@fieldwork/core";
import type { CanvasPage } from "@fieldwork/operations/canvas/call";
import type { Listening } from "@fieldwork/operations/person";
import { inputOfQuery, inputSchema, parseInput } from "@fieldwork/operations/schema";
import { LINES } from "@fieldwork/operations/table";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { streamSSE } from "hono/streaming";
import { getMimeType } from "hono/utils/mime";
import { backlog } from "../backlog.ts";
import { failureOf } from "../terminal/output.ts";
import { readAssets } from "./assets.ts";
import { sameOrigin, withToken } from "./guard.ts";

const HOST = "127.0.0.1";
/** One usual port makes a link work for a teammate who runs the canvas too. */
const USUAL_PORT = 4747;

const STATUSES: Partial<Record<ErrorCode, 400 | 404 | 409 | 429 | 500>> = {
  USAGE: 400,
  INVALID_REQUEST: 400,
  NOT_FOUND: 404,
  CONFLICT: 409,
  FLOODED: 429,
  INTERNAL: 500,
  GIT_FAILED: 500,
};

async function appOf(page: CanvasPage, token: string): Promise<Hono<{ Bindings: HttpBindings }>> {
  const { canvas } = page;
  const app = new Hono<{ Bindings: HttpBindings }>();
  const onError = (): never => {
    throw new FieldworkError("INVALID_REQUEST", `A request holds at most ${LIMITS.canvasRequestBytes / 1024} KB.`);
  };
  app.use(sameOrigin).use("/api/*", withToken(token), bodyLimit({ maxSize: LIMITS.canvasRequestBytes, onError }));
  const admitted = backlog();
  app.use("/api/*", (_, next) => admitted(next));
  const groups = await Promise.all(LINES.flatMap(({ calls }) => calls?.() ?? []));
  for (const [name, { input, perform, method }] of groups.flatMap(({ CALLS }) => Object.entries(CALLS))) {
    const [schema, path] = [inputSchema(input), `/api/${name}`];
    const answer = async (value: unknown): Promise<object | undefined> =>
      (await perform(parseInput(schema, value), page)).json;
    if (method === "GET") app.get(path, async (c) => c.json(await answer(inputOfQuery(schema, c.req.queries()))));
    else
      app.post(path, async (c) => {
        const result = await answer(await c.req.json().catch(() => undefined));
        await canvas.touched();
        return c.json(result);
      });
  }
  app.get("/api/events", (c) =>
    streamSSE(c, async (stream) => {
      const tell = (data: Topic | "open"): Promise<void> => stream.writeSSE({ data });
      canvas.on("change", tell);
      await Promise.all([new Promise<void>((closed) => stream.onAbort(closed)), tell("open")]);
      canvas.off("change", tell);
    }),
  );
  // The page itself holds nothing of the workspace, and must load before it can present its token.
  for (const [name, content] of readAssets())
    app.get(name === "index.html" ? "/" : `/${name}`, (c) =>
      c.body(content, 200, { "Content-Type": getMimeType(name) ?? "text/plain" }),
    );
  app.notFound(() => {
    throw new FieldworkError("NOT_FOUND", "There is nothing at this address.");
  });
  return app.onError((cause, c) => c.json(failureOf(cause), STATUSES[asFieldworkError(cause).code] ?? 422));
}

async function bind(server: Server, port: number | undefined): Promise<number> {
  try {
    await once(server.listen(port ?? USUAL_PORT, HOST), "listening");
  } catch (cause) {
    if (port === undefined) return bind(server, 0);
    throw new FieldworkError("USAGE", `The page cannot be served on port ${port}: ${messageOf(cause)}`, {
      hint: "`--port 0` takes any port that is free.",
      cause,
    });
  }
  const address = server.address();
  return typeof address === "object" && address ? address.port : 0;
}

export async function listen(page: CanvasPage, wanted: number | undefined): Promise<Listening> {
  const token = randomBytes(24).toString("base64url");
  const app = await appOf(page, token);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const port = await bind(server, wanted);
  return {
    // A browser never sends what follows the #, so the token gets into no request line.
    address: { url: `http://${HOST}:${port}/#token=${token}`, port, token },
    close: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
