import { createReadStream, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ModelCache } from "../cache.ts";
import type { ModelEvent } from "../models.ts";
import { CONTENT, SHA256, serveHalf, serveWhole, startHub, TOY_CATALOG } from "../testing/hub.ts";
import { scratchFolder } from "../testing/scratch.ts";
import { startScript } from "../testing/script.ts";
import { useProxy } from "../testing/service.ts";
import { findInFolder, findOrFetch, type WeightsSearch } from "./weights.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, createReadStream: vi.fn(fs.createReadStream) };
});

const MODEL = TOY_CATALOG.embed;
const NAME = "onnx/weights.bin";

function searchOf(endpoint: string): WeightsSearch & { root: string; blobs: string; events: ModelEvent[] } {
  const root = scratchFolder();
  const cache = new ModelCache(join(root, "cache.db"));
  onTestFinished(() => cache.close());
  const events: ModelEvent[] = [];
  const env = { HF_ENDPOINT: endpoint, HF_HUB_CACHE: root };
  const blobs = join(root, "models--toy--embed/blobs");
  return { root, blobs, events, cache, env, signal: new AbortController().signal, onEvent: (e) => events.push(e) };
}

function put(path: string, content: Buffer): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

test("fetches once, through a redirect, and does not hash the file again", async () => {
  const hub = await startHub((response, path) =>
    path === "/cdn" ? response.end(CONTENT) : response.writeHead(302, { location: "/cdn" }).end(),
  );
  const search = searchOf(`${hub.endpoint}/`);
  vi.mocked(createReadStream).mockClear();
  expect(await findOrFetch(MODEL, search)).toEqual({ [NAME]: join(search.blobs, SHA256) });
  await findOrFetch(MODEL, search);
  expect(hub.requests).toEqual([`/toy/embed/resolve/main/${NAME}`, "/cdn"]);
  const total = CONTENT.length;
  expect(search.events.at(-1)).toEqual({ type: "download", model: MODEL.id, received: total, total });
  expect(createReadStream).not.toHaveBeenCalled();
});

test("lists a file under the revision that the hub names, as huggingface_hub would", async () => {
  const commit = "c".repeat(40);
  const search = searchOf(
    (await startHub((response) => response.setHeader("x-repo-commit", commit).end(CONTENT))).endpoint,
  );
  await findOrFetch(MODEL, search);
  expect(readFileSync(join(search.blobs, "../snapshots", commit, NAME)).equals(CONTENT)).toBe(true);
});

test("takes up a broken transfer where it ended", async () => {
  const hub = await startHub((response, _, { range }) => {
    if (!range)
      return response.write(CONTENT.subarray(0, 5000), () =>
        vi.waitUntil(() => search.events[0]).then(() => response.destroy()),
      );
    return response.writeHead(206).end(CONTENT.subarray(Number(/\d+/.exec(range)?.[0])));
  });
  const search = searchOf(hub.endpoint);
  expect(readFileSync((await findOrFetch(MODEL, search))[NAME]).equals(CONTENT)).toBe(true);
  expect(hub.requests).toHaveLength(2);
});

test("shows HF_TOKEN to a hub that asks for it, and not to its storage", async () => {
  const seen: unknown[] = [];
  const storage = await startHub((response, _, { authorization }) => seen.push(authorization) && response.end(CONTENT));
  const hub = await startHub((response, _, { authorization }) => {
    seen.push(authorization);
    response.writeHead(authorization ? 302 : 401, { location: storage.endpoint }).end();
  });
  const search = searchOf(hub.endpoint);
  await expect(findOrFetch(MODEL, search)).rejects.toThrow(/401.*HF_TOKEN/);
  await findOrFetch(MODEL, { ...search, env: { ...search.env, HF_TOKEN: "hf_dummy" } });
  expect(seen).toEqual([undefined, undefined, "Bearer hf_dummy", undefined]);
});

test("fetches through the proxy that the environment names", async () => {
  const proxy = await startHub(serveWhole);
  useProxy(proxy.endpoint);
  await findOrFetch(MODEL, searchOf("http://hub.invalid"));
  expect(proxy.requests).toEqual([`http://hub.invalid/toy/embed/resolve/main/${NAME}`]);
});

test("replaces a cached file that was damaged after it was verified", async () => {
  const search = searchOf((await startHub(serveWhole)).endpoint);
  await findOrFetch(MODEL, search);
  const blob = join(search.blobs, SHA256);
  const verifiedAt = statSync(blob).ctimeMs;
  await vi.waitUntil(() => statSync(put(blob, Buffer.alloc(CONTENT.length))).ctimeMs > verifiedAt);
  await findOrFetch(MODEL, search);
  expect(readFileSync(blob).equals(CONTENT)).toBe(true);
});

test("offline, takes the snapshot of huggingface_hub that has the pinned content", async () => {
  const search = searchOf("");
  search.env.HF_HUB_OFFLINE = "1";
  put(join(search.blobs, "../snapshots/a", NAME), Buffer.alloc(CONTENT.length));
  const path = put(join(search.blobs, "../snapshots/b", NAME), CONTENT);
  expect(await findOrFetch(MODEL, search)).toEqual({ [NAME]: path });
});

test("two downloads at once both succeed", async () => {
  const hub = await startHub((response) => {
    response.write(CONTENT.subarray(0, 100));
    return vi.waitUntil(() => hub.requests.length === 2).then(() => response.end(CONTENT.subarray(100)));
  });
  const search = searchOf(hub.endpoint);
  await Promise.all([findOrFetch(MODEL, search), findOrFetch(MODEL, search)]);
  expect(readdirSync(search.blobs)).toEqual([SHA256]);
});

test("a download is left alone while its process lives, and swept once it is killed", async () => {
  const stalling = await startHub(serveHalf);
  const search = searchOf((await startHub(serveWhole)).endpoint);
  const env = { ...search.env, HF_ENDPOINT: stalling.endpoint, HF_HUB_DOWNLOAD_TIMEOUT: "100" };
  const { child, ended } = startScript(`
    import { openModels } from "@fieldwork/models/open";
    const options = ${JSON.stringify({ backend: "local", cacheFile: join(search.root, "other.db"), env })};
    await openModels({ ...options, onEvent() {} }, ${JSON.stringify(TOY_CATALOG)}).embed([]);`);
  await vi.waitUntil(() => stalling.requests.length === 1, 30_000);
  await findOrFetch(MODEL, search);
  expect(readdirSync(search.blobs)).toHaveLength(2);
  child.kill("SIGKILL");
  await ended;
  await findOrFetch(MODEL, search);
  expect(readdirSync(search.blobs)).toEqual([SHA256]);
});

test("a folder must hold the pinned files", async () => {
  const search = searchOf("");
  const path = join(search.root, MODEL.id, NAME);
  await expect(findInFolder(MODEL, search.root, search)).rejects.toThrow(`${path} is missing`);
  put(path, Buffer.alloc(CONTENT.length));
  await expect(findInFolder(MODEL, search.root, search)).rejects.toThrow(`${path} does not have the pinned sha256`);
  put(path, CONTENT);
  expect(await findInFolder(MODEL, search.root, search)).toEqual({ [NAME]: path });
});
