import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dot, type Judgement } from "@fieldwork/core";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { ModelCache } from "../cache.ts";
import { CATALOG } from "../catalog.ts";
import { findOrFetch } from "../hub/weights.ts";
import { findRuntime } from "../inference/runtime.ts";
import { ModelThread } from "../inference/thread.ts";
import { loadTokenizer } from "../inference/tokens.ts";
import type { ModelOptions, Models } from "../models.ts";
import { openModels } from "../open.ts";
import { scratchFolder } from "../testing/scratch.ts";
import { startScript } from "../testing/script.ts";

/** Contradiction, entailment and neutral, as PyTorch 2.13 and transformers 5.27 give them. */
const REFERENCE = [
  { a: "Deploys need two approvals.", b: "Anyone may deploy without approval.", p: [0.998775, 8.5e-5, 0.001141] },
  {
    a: "All services store their data in PostgreSQL.",
    b: "The services use a database.",
    p: [0.001291, 0.950552, 0.048157],
  },
  // Long enough to be cut, and to reach the logarithmic position buckets.
  {
    a: "The cache is cleared every night. ".repeat(30),
    b: "Backups are kept for a week, and then they are deleted. ".repeat(30),
    p: [0.018912, 0.966759, 0.014329],
  },
];

const folder = mkdtempSync(join(tmpdir(), "fieldwork-models-"));
const fallbacks: string[] = [];
const jobs = vi.spyOn(ModelThread.prototype, "run");
const models = open("shared.db");

function open(cacheName: string, more: Partial<ModelOptions> = {}): Models {
  return openModels({
    backend: "local",
    cacheFile: join(folder, cacheName),
    env: process.env,
    onEvent: (event) => event.type === "fallback" && fallbacks.push(event.reason),
    ...more,
  });
}

function computedCount(text: string): number {
  return jobs.mock.calls.flatMap(([job]) => job.inputs).filter((input) => input[0] === text).length;
}

function expectReference(judgements: Judgement[]): void {
  expect(judgements.map(({ contradiction, entailment, neutral }) => [contradiction, entailment, neutral])).toEqual(
    REFERENCE.map(({ p }) => p.map((value) => expect.closeTo(value, 5))),
  );
}

beforeAll(async () => {
  await Promise.all([models.embed([]), models.judge([])]);
  if (fallbacks.length === 0) return;
  const message = `The real weights cannot be had: ${fallbacks.join("; ")}`;
  // Weights that are here and do not load are a defect, on any machine.
  if (process.env.FIELDWORK_REQUIRE_MODELS === "1" || message.includes("failed to load")) throw new Error(message);
  process.stderr.write(`Skipping the tests of the local models. ${message}\n`);
});

beforeEach(({ skip }) => skip(fallbacks.length > 0, "no weights"));

afterAll(async () => {
  await models.close();
  rmSync(folder, { recursive: true });
});

test("the judge agrees with PyTorch", async () => {
  const { model, judgements } = await models.judge(REFERENCE);
  expect(model).toBe(CATALOG.judge.id);
  expectReference(judgements);
});

test("the judge's token ids agree with the publisher's tokenizer", async () => {
  const cache = new ModelCache(join(folder, "shared.db"));
  onTestFinished(() => cache.close());
  const search = { env: process.env, onEvent: vi.fn(), cache, signal: new AbortController().signal };
  const tokenize = loadTokenizer(await findOrFetch(CATALOG.judge, search));
  expect(tokenize(["Le café coûte 3 € — naïve ﬁx, 東京 🙂", "Line one.\n\n\tLine  two `x_y`"]).join(" ")).toBe(
    "1 3415 15924 1376 100673 473 404 12873 533 34972 2760 261 507 105590 118398 11799 2 4489 311 260 4489 375 9043 982 616 608 5459 2",
  );
  expect(tokenize(["", ""])).toEqual([1, 2, 2]);
});

test("vectors have unit length, and are near for near meanings", async () => {
  const { model, vectors } = await models.embed(["We keep data in Postgres.", "Our database is SQL.", "Cats purr."]);
  const [itself, near, far] = vectors.map((vector) =>
    vector.reduce((sum, value, index) => sum + value * (vectors[0]?.[index] ?? 0), 0),
  );
  expect(model).toBe(CATALOG.embed.id);
  expect(itself).toBeCloseTo(1, 5);
  expect(near).toBeGreaterThan(0.35);
  expect(far).toBeLessThan(0.25);
});

test("empty, malformed and huge texts are answered", async () => {
  const texts = ["", " \n", "\ud800\0", "x".repeat(4_000_000), "word ".repeat(800_000)];
  const { vectors } = await models.embed(texts);
  const { judgements } = await models.judge(texts.map((text) => ({ a: text, b: text })));
  for (const vector of vectors) expect(Math.hypot(...vector)).toBeCloseTo(1, 5);
  for (const { contradiction, entailment, neutral } of judgements) {
    expect(contradiction + entailment + neutral).toBeCloseTo(1, 5);
  }
});

test("a text is computed once, whether it is repeated, in flight or cached", async () => {
  await Promise.all([models.embed(["once", "once"]), models.embed(["once"])]);
  const later = open("shared.db");
  onTestFinished(() => later.close());
  const before = jobs.mock.calls.length;
  await Promise.all([later.embed(["once"]), later.judge([])]);
  expect(computedCount("once")).toBe(1);
  expect(jobs.mock.calls.length, "no model was loaded").toBe(before);
});

test("both runtimes give the same verdicts, and neither is served the other's answers", async ({ skip }) => {
  if (!findRuntime(process.env).folder) {
    const message = "The native runtime is absent: run .ci/agents, and set FIELDWORK_RUNTIME to the path of .ci/tools.";
    if (process.env.FIELDWORK_REQUIRE_TOOLS === "1") throw new Error(message);
    process.stderr.write(`Skipping a test. ${message}\n`);
    skip();
  }
  const onWork = vi.fn();
  const wasm = open("shared.db", { env: { ...process.env, FIELDWORK_RUNTIME: "wasm" }, onWork });
  onTestFinished(() => wasm.close());
  const texts = REFERENCE.map(({ a }) => a);
  const [{ judgements }, { vectors }] = await Promise.all([models.judge(REFERENCE), models.embed(texts)]);
  expectReference(judgements);
  expectReference((await wasm.judge(REFERENCE)).judgements);
  for (const [at, vector] of (await wasm.embed(texts)).vectors.entries())
    expect(dot(vector, vectors[at])).toBeGreaterThan(0.99);
  expect(onWork.mock.calls.map(([work]) => `${work.runtime} ${work.computed}`)).toEqual(["wasm 3", "wasm 3"]);
});

test("a native runtime that does not load gives way to WebAssembly, and says so", async () => {
  const FIELDWORK_RUNTIME = scratchFolder();
  const broken = join(FIELDWORK_RUNTIME, "node_modules/onnxruntime-node");
  mkdirSync(broken, { recursive: true });
  writeFileSync(join(broken, "package.json"), '{"version": "1.0.0"}');
  writeFileSync(join(broken, "index.js"), 'throw new Error("wrong ELF class");');
  const [onEvent, onWork] = [vi.fn(), vi.fn()];
  const opened = open("shared.db", { env: { ...process.env, FIELDWORK_RUNTIME }, onEvent, onWork });
  onTestFinished(() => opened.close());
  expect((await opened.embed(["a"])).model).toBe(CATALOG.embed.id);
  expect(onEvent.mock.calls).toEqual([
    [{ type: "unavailable", notice: expect.stringMatching(/WebAssembly: wrong ELF/) }],
  ]);
  expect(onWork).toHaveBeenCalledWith(expect.objectContaining({ runtime: "wasm" }));
});

test("an answer is the same alone, in a batch, from the cache and in another run", async () => {
  const pair = { a: "Logs are kept.", b: "Logs are dropped." };
  const alone = [(await models.embed([pair.a])).vectors[0], (await models.judge([pair])).judgements[0]];
  const other = open("other.db");
  onTestFinished(() => other.close());
  for (const run of [models, other]) {
    const [{ vectors }, { judgements }] = await Promise.all([
      run.embed(["A much longer text comes first in this batch.", pair.a]),
      run.judge([{ a: "A much longer text comes first.", b: "It does." }, pair]),
    ]);
    expect([vectors[1], judgements[1]]).toEqual(alone);
  }
});

test("an embed overtakes a long judge call, which closing stops, silently and leaving no handle", async () => {
  const { ended } = startScript(`
    import { openModels } from "../open.ts";
    const cacheFile = ${JSON.stringify(join(folder, "shared.db"))};
    const models = openModels({ backend: "local", cacheFile, env: process.env, onEvent: console.log });
    await models.judge([{ a: "Loaded", b: "first" }]);
    const pairs = Array.from({ length: 4096 }, (_, i) => ({ a: "Rule " + i, b: "word ".repeat(50) }));
    const long = models.judge(pairs).catch((error) => console.log(error.message));
    console.log((await models.embed(["quick"])).vectors.length);
    await models.close();
    await long;`);
  expect(await ended).toEqual({ code: 0, output: "1\nThe models were closed before they answered\n" });
});
