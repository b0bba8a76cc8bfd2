import { PassThrough } from "node:stream";
import { expect, it } from "vitest";
import { Client } from "./client.ts";

it("fails the requests that wait when the engine goes away, and every later one", async () => {
  const replies = new PassThrough();
  const client = new Client("dispatch", replies, new PassThrough());
  const waiting = client.search("before");
  replies.end();
  await expect(waiting).rejects.toMatchObject({ code: "DISPATCH_FAILED" });
  await expect(client.search("after")).rejects.toMatchObject({ code: "DISPATCH_FAILED" });
});
