import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Completer } from "@fieldwork/models/complete/completer";
import { expect, onTestFinished, test, vi } from "vitest";
import { answerByTool, callTool, type ToolCaller } from "./tool-calls.ts";
import type { Batch } from "./turn.ts";
import { Work } from "./work.ts";

/** Its tool asks three things of about 1,000 tokens each, and swallows every failure. */
function connected(tokens = 1e6): ToolCaller {
  const cwd = mkdtempSync(join(tmpdir(), "fieldwork-test-"));
  vi.stubEnv("XDG_CACHE_HOME", cwd);
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const call = async (): Promise<object> => {
    const completer = await Completer.open({
      backend: "agent",
      mailbox: await Work.current?.useAgent(),
      limits: { usd: { limit: 0, remedy: "" }, tokens: { limit: tokens, remedy: "" } },
      concurrency: 1,
      timeoutMs: 1,
      cacheFile: join(cwd, "cache.db"),
      env: {},
      onEvent: () => undefined,
      onSpending: () => undefined,
    });
    const ask = (letter: string): Promise<string> =>
      completer.complete({ prompt: letter.repeat(3000), max_tokens: 10 }).then(
        ({ text }) => text,
        ({ code }) => code,
      );
    return { said: await Promise.all(["a", "b", "c"].map(ask)).finally(() => completer.close()) };
  };
  return { cwd, party: "one", readsAll: true, call };
}

const answersTo = (batch: object): object[] =>
  (batch as Batch).tasks.flatMap(({ requests }) => requests.map(({ id, prompt }) => ({ id, text: prompt[0] })));

test("a call gives its requests in place of its result, and is repeated for the same party alone", async () => {
  const caller = connected();
  const answers = answersTo(await callTool(caller, "drift", {}));
  expect(await answerByTool({ ...caller, party: "other" }, { answers })).toMatchObject({ status: "idle" });
  expect(answersTo(await answerByTool(caller, { answers: answers.slice(1) }))).toEqual(answers.slice(0, 1));
  expect(await answerByTool(caller, { answers })).toEqual({ said: ["a", "b", "c"] });
  expect(await callTool(caller, "drift", {})).toEqual({ said: ["a", "b", "c"] });
  expect(await answerByTool(caller, {})).toMatchObject({ status: "idle" });
});

test("one budget covers all the attempts", async () => {
  const caller = connected(2500);
  const answers = answersTo(await callTool(caller, "drift", {}));
  expect(answers).toHaveLength(2);
  expect(await answerByTool(caller, { answers })).toEqual({ said: ["a", "b", "BUDGET_EXCEEDED"] });
});
