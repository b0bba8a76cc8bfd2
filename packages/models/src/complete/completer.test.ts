import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { KEY, limits, openCompleter, SCHEMA, unavailable } from "../testing/completer.ts";
import { scratchFolder } from "../testing/scratch.ts";
import {
  type Script,
  sendChat,
  sendError,
  sendJson,
  sendMessage,
  startProxy,
  startService,
  USAGE,
} from "../testing/service.ts";
import type { CompletionBackend } from "./backend.ts";
import type { Completer } from "./completer.ts";
import type { CompleterOptions } from "./options.ts";
import { RetryingSender } from "./sender.ts";

async function open(
  script: Script,
  options: Partial<CompleterOptions> = {},
  backend: CompletionBackend = "openai:toy",
) {
  const service = await startService(script);
  const env = {
    OPENAI_BASE_URL: `${service.url}/v1`,
    OPENAI_API_KEY: KEY,
    ANTHROPIC_BASE_URL: service.url,
    ANTHROPIC_API_KEY: KEY,
  };
  return { ...service, env, ...(await openCompleter(backend, env, options)) };
}

/** Asks so many different things at once, and gives each one's text or error code. */
function askMany(completer: Completer, count: number): Promise<string[]> {
  const ask = (_: unknown, at: number): Promise<string> =>
    completer.complete({ prompt: `Question ${at}`, max_tokens: 100 }).then(
      ({ text }) => text,
      ({ code }) => code,
    );
  return Promise.all(Array.from({ length: count }, ask));
}

describe.each(["openai:toy", "anthropic:claude-haiku-4-5"] as const)("%s", (backend) => {
  test("sends the key, the prompts and the schema, and counts the tokens", async () => {
    const { completer, requests, spendings } = await open(() => '{"yes": true}', {}, backend);
    const answer = await completer.complete({ system: "Be terse.", prompt: "Well?", schema: SCHEMA, max_tokens: 50 });
    expect(answer).toEqual({ model: backend, text: '{"yes": true}', value: { yes: true }, cached: false });
    const [{ path, headers, raw, body }] = requests;
    expect([path, headers.authorization ?? headers["x-api-key"], body.max_tokens]).toEqual([
      expect.stringMatching(/^\/v1\/(chat\/completions|messages)$/),
      expect.stringContaining(KEY),
      50,
    ]);
    for (const part of ["Be terse.", "Well?", '"json_schema"']) expect(raw).toContain(part);
    expect(spendings).toEqual([{ tokens: USAGE, usd: undefined }]);
  });

  test("waits as long as Retry-After says, and so do the other calls", async () => {
    const { completer, requests } = await open(
      (_, response, count) => (count === 1 ? sendError(response, 429, "Slow down", { "retry-after": "1" }) : "ok"),
      {},
      backend,
    );
    expect(await askMany(completer, 2)).toEqual(["ok", "ok"]);
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(990);
  });

  test.each([
    [401, /401.*_API_KEY/],
    [402, /credit/],
    [404, /model's name/],
  ])("fails every later call at once after a %i, says so once, and hides the key", async (status, cause) => {
    const { completer, requests, events } = await open(
      (_, response) => sendError(response, status, `${"x".repeat(360)} ${KEY}`),
      {},
      backend,
    );
    expect(await askMany(completer, 8)).toEqual(Array(8).fill("MODEL_UNAVAILABLE"));
    expect([requests.length, events]).toEqual([1, [{ type: "unavailable", notice: expect.stringMatching(cause) }]]);
    expect(JSON.stringify(events)).not.toContain(KEY.slice(0, 8));
  });

  test("follows no redirect", async () => {
    const other = await startService(() => "ok");
    const { completer } = await open(
      ({ path }, response) => response.writeHead(307, { location: other.url + path }).end(),
      {},
      backend,
    );
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/307/));
    expect(other.requests).toEqual([]);
  });

  test("asks for a key before it contacts the vendor", async () => {
    const { tunnels } = await startProxy();
    const { completer } = await openCompleter(backend, {});
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/no key.*_API_KEY/));
    expect(tunnels).toEqual([]);
  });

  test("gives a model that thinks first the room for it, from then on", async () => {
    const { completer, requests } = await open(
      (asked, response) => {
        if (Number(asked.body.max_tokens) > 1000) return "Yes.";
        if (asked.path.includes("/messages"))
          return sendMessage(asked, response, { type: "thinking", thinking: "Hm", signature: "" }, "max_tokens");
        const usage = { prompt_tokens: 9, completion_tokens: 100, completion_tokens_details: { reasoning_tokens: 98 } };
        return sendJson(response, 200, { choices: [{ message: { content: "Ye" }, finish_reason: "length" }], usage });
      },
      {},
      backend,
    );
    for (const prompt of ["a", "b"]) expect((await completer.complete({ prompt, max_tokens: 100 })).text).toBe("Yes.");
    expect(requests.map(({ body }) => body.max_tokens)).toEqual([100, 8292, 8292]);
  });

  test("neither takes nor repeats a reply that the service's filter ended", async () => {
    const { completer, requests, spendings } = await open(
      (asked, response) =>
        asked.path.includes("/messages")
          ? sendMessage(asked, response, { type: "text", text: "Half" }, "refusal")
          : sendJson(response, 200, { choices: [{ message: { content: "Half" }, finish_reason: "content_filter" }] }),
      {},
      backend,
    );
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/declined/));
    expect([requests.length, spendings.length]).toEqual([1, 1]);
  });

  test("goes through the proxy, except to this machine", async () => {
    const proxy = await startProxy();
    const at = (url: string) => openCompleter(backend, { OPENAI_BASE_URL: url, ANTHROPIC_BASE_URL: url });
    for (const { completer } of [await at("http://models.invalid"), await open(() => "Direct.", {}, backend)])
      await completer.complete({ prompt: "a" });
    expect(proxy.requests.map(({ headers }) => headers.host)).toEqual(["models.invalid"]);
    const { completer } = await at("https://models.invalid");
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/cannot be reached/));
    expect(proxy.tunnels).toEqual(Array(3).fill("models.invalid:443"));
  });

  test("reads the variables that name a gateway's token and the account to bill", async () => {
    const { env, requests } = await open(() => "ok");
    const more = { ANTHROPIC_AUTH_TOKEN: "gateway-token", OPENAI_ORG_ID: "org-1", OPENAI_PROJECT_ID: "proj_1" };
    await (await openCompleter(backend, { ...env, ...more })).completer.complete({ prompt: "a" });
    expect(requests[0].headers).toMatchObject(
      backend === "openai:toy"
        ? { "openai-organization": "org-1", "openai-project": "proj_1" }
        : { authorization: "Bearer gateway-token", "x-api-key": env.ANTHROPIC_API_KEY },
    );
  });

  test("aborts its request when closed, and starts no other", async () => {
    let dropped = 0;
    const { completer, requests, spendings } = await open(
      (_, response) => response.on("close", () => dropped++),
      {},
      backend,
    );
    const asked = askMany(completer, 6);
    await vi.waitUntil(() => requests.length > 0);
    await completer.close();
    expect(await asked).toEqual(Array(6).fill("MODEL_UNAVAILABLE"));
    await vi.waitUntil(() => dropped === 1);
    expect([requests.length, spendings.map(({ usd }) => usd)]).toEqual([1, [undefined]]);
  });
});

describe("replies", () => {
  test("are asked for again with the fault, three times at most, and a bad one is not cached", async () => {
    const { completer, requests, spendings, events } = await open((_, __, count) => `{"yes": ${count > 3 || 1}}`);
    const request = { prompt: "a", schema: SCHEMA };
    await expect(completer.complete(request)).rejects.toMatchObject(unavailable(/none of 3 replies.*#\/yes/));
    expect([spendings.length, events, requests[1].raw]).toEqual([3, [], expect.stringContaining("#/yes")]);
    expect((await completer.complete(request)).value).toEqual({ yes: true });
  });

  test("lose a key that the server echoes", async () => {
    const { completer } = await open(({ headers }) => `You sent ${headers.authorization}`);
    expect((await completer.complete({ prompt: "a" })).text).toBe("You sent Bearer [redacted]");
  });

  test("are cached by content, model and server, and outlive the budget", async () => {
    const cacheFile = join(scratchFolder(), "cache.db");
    const { completer, requests, env } = await open(() => "ok", { cacheFile });
    await Promise.all(["a", "a", "a"].map((prompt) => completer.complete({ prompt })));
    const broke = { cacheFile, limits: limits(0, 0) };
    const later = await openCompleter("openai:toy", env, broke);
    expect([(await later.completer.complete({ prompt: "a" })).cached, later.spendings]).toEqual([true, []]);
    const misses = [
      later.completer.complete({ prompt: "a", system: "other" }).catch(({ code }) => code),
      ...[await openCompleter("openai:other", env, broke), await open(() => "ok", broke)].map((other) =>
        other.completer.complete({ prompt: "a" }).catch(({ code }) => code),
      ),
    ];
    expect([await Promise.all(misses), requests.length]).toEqual([Array(3).fill("BUDGET_EXCEEDED"), 1]);
  });

  test("come from a server that takes no key, schema, temperature or max_tokens", async () => {
    const { url, requests } = await startService(({ body }, response) => {
      if (body.max_tokens) return sendError(response, 400, "Use max_completion_tokens instead");
      if ("temperature" in body) return sendError(response, 400, "Unsupported value: temperature");
      return body.response_format ? sendError(response, 422, "Unknown field") : '{"yes": true}';
    });
    const { completer } = await openCompleter("openai:toy", { OPENAI_BASE_URL: url });
    for (const prompt of ["a", "b"]) await completer.complete({ prompt, schema: SCHEMA });
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(Array(5).fill(undefined));
  });
});

describe("failures", () => {
  test("of one call leave the others alone", async () => {
    const { completer, events } = await open(({ raw }, response) =>
      raw.includes("Question 0") ? sendError(response, 400, "Too long") : "ok",
    );
    expect([await askMany(completer, 2), events]).toEqual([["MODEL_UNAVAILABLE", "ok"], []]);
  });

  test("of the server are retried, four times at most", async () => {
    const { completer, requests } = await open((_, response, count) =>
      count === 1 ? sendJson(response, 200, { nonsense: true }) : sendError(response, 503, "Busy"),
    );
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/503: Busy/));
    expect(requests).toHaveLength(4);
  });

  test("to answer in time name the setting", async () => {
    const { completer, spendings } = await open(() => undefined, { timeoutMs: 100 });
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(
      unavailable(/0.1 s.*FIELDWORK_MODEL_TIMEOUT/),
    );
    expect(spendings).toHaveLength(2);
  });

  test("to connect name the address", async () => {
    const { completer, stop, url, events } = await open(() => "ok");
    stop();
    await askMany(completer, 3);
    expect(events).toEqual([{ type: "unavailable", notice: expect.stringContaining(`${url} cannot be reached`) }]);
  });

  test("with a long Retry-After are not waited for, and pass when it has", async () => {
    const { completer, requests } = await open((_, response, count) =>
      count === 1
        ? sendError(response, 429, "Tomorrow", { "retry-after": new Date(Date.now() + 3.6e6).toUTCString() })
        : "ok",
    );
    expect([await askMany(completer, 2), requests.length]).toEqual([Array(2).fill("MODEL_UNAVAILABLE"), 1]);
    vi.setSystemTime(Date.now() + 3.7e6);
    onTestFinished(() => void vi.useRealTimers());
    expect(await askMany(completer, 1)).toEqual(["ok"]);
  });

  test("of a malformed address or key show neither", async () => {
    const { url, requests } = await startService(() => "ok");
    for (const env of [
      { OPENAI_BASE_URL: url.replace("//", "//me:hunter2@") },
      { OPENAI_BASE_URL: url, OPENAI_API_KEY: "hunter2\nmore" },
    ]) {
      const { completer } = await openCompleter("openai:toy", env);
      await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/^(?!.*hunter2).*OPENAI_/));
    }
    expect(requests).toEqual([]);
  });
});

test("runs so many calls at once, and no more", async () => {
  let [running, most] = [0, 0];
  const { completer } = await open(
    async () => {
      most = Math.max(most, ++running);
      await sleep(100);
      running--;
      return "ok";
    },
    { concurrency: 3 },
  );
  await askMany(completer, 10);
  expect(most).toBe(3);
});

test("cancels one call and leaves its twin to finish", async () => {
  const { completer, requests } = await open((_, __, count) => (count === 1 ? undefined : "ok"));
  const cancel = new AbortController();
  const [first, twin] = [completer.complete({ prompt: "a" }, cancel.signal), completer.complete({ prompt: "a" })];
  await vi.waitUntil(() => requests.length > 0);
  cancel.abort(new Error("cancelled"));
  await expect(first).rejects.toThrow("cancelled");
  expect((await twin).text).toBe("ok");
});

describe("the budget", () => {
  test.each<[string, object | undefined, Partial<CompleterOptions>, number]>([
    ["tokens", { prompt_tokens: 10, completion_tokens: 90 }, { limits: limits(1, 1000) }, 9],
    ["tokens, far above the estimate", { prompt_tokens: 5000, completion_tokens: 0 }, { limits: limits(1, 12_000) }, 2],
    ["tokens that the server does not count", undefined, { limits: limits(1, 200) }, 6],
    [
      "dollars at the user's price",
      { prompt_tokens: 100, completion_tokens: 100 },
      { limits: limits(1, 1e6), price: { input: 1000, output: 2000 } },
      3,
    ],
    [
      "dollars that the server reports",
      { prompt_tokens: 1, completion_tokens: 1, cost: 0.4 },
      { limits: limits(1, 1e6) },
      2,
    ],
  ])("holds concurrent calls to its %s", async (_, usage, options, fitting) => {
    const { completer, requests, events } = await open((_, response) => sendChat(response, "ok", usage), {
      ...options,
      concurrency: 16,
    });
    const outcomes = await askMany(completer, 40);
    expect([requests.length, outcomes.filter((each) => each === "BUDGET_EXCEEDED").length]).toEqual([
      fitting,
      40 - fitting,
    ]);
    expect(events).toEqual([{ type: "budget", notice: expect.stringMatching(/Raise (usd|tokens)/) }]);
  });

  test("charges a remote model of unknown price as a dear one, and records no cost", async () => {
    const reply = { text: "ok", tokens: { input: 100_000, output: 0 } };
    const onSpending = vi.fn();
    const options = { limits: limits(0.6, 1e9), timeoutMs: 1000, onEvent: vi.fn(), onSpending };
    const sender = new RetryingSender({ address: () => "", local: false, send: async () => reply }, options as never);
    const send = () => sender.send({ system: "", prompt: "a", maxTokens: 1 }, new AbortController().signal);
    await send();
    await expect(send()).rejects.toThrow(/\$0.50 counted.*FIELDWORK_PRICE/);
    expect(onSpending.mock.calls).toEqual([[{ tokens: reply.tokens, usd: undefined }]]);
  });
});
