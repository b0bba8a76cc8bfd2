import { expect, test } from "vitest";
import { openCompleter, unavailable } from "../testing/completer.ts";
import { sendChat, startService } from "../testing/service.ts";
import { TruncationCheck } from "./truncation.ts";

const words = (count: number, word = "word"): string => `${word} `.repeat(count);
const call = (prompt: string, system = "") => ({ system, prompt, maxTokens: 10 });

test("a reply to a prompt that was cut is neither used nor cached", async () => {
  const { url } = await startService((_, response, count) => {
    sendChat(response, `Reply ${count}`, { prompt_tokens: count === 1 ? 2050 : 4200, completion_tokens: 2 });
  });
  const { completer } = await openCompleter("openai:toy", { OPENAI_BASE_URL: `${url}/v1` });
  const request = { prompt: words(3000) };
  await expect(completer.complete(request)).rejects.toMatchObject(unavailable(/2050 tokens.*OLLAMA_CONTEXT_LENGTH/));
  expect(await completer.complete(request)).toMatchObject({ text: "Reply 2", cached: false });
});

test("a count that leaves out a cached prefix is no alarm, unless it is the size of a window", () => {
  const check = new TruncationCheck();
  expect(check.sending(call(words(3000)))(1900)).toBe(true);
  expect(check.sending(call(words(3000) + words(300, "more")))(400)).toBe(false);
  expect(check.sending(call(words(300, "other"), words(3000)))(400)).toBe(false);
  expect(check.sending(call(words(3000, "seen")))(1)).toBe(false);
  expect(check.sending(call(words(3000)))(2048)).toBe(true);
});

test("padding and rules, which take few tokens, are no alarm", () => {
  expect(new TruncationCheck().sending(call(`| a ${" ".repeat(80)}|${"-".repeat(80)}\n`.repeat(200)))(1024)).toBe(
    false,
  );
});
