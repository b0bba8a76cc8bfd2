import { expect, test } from "vitest";
import { NO_MODELS, notes } from "../testing/fields.ts";
import { findQuestions } from "./questions.ts";

test.each([
  ["We will use Redis for sessions.", "Why did we decide to use Redis for sessions?"],
  ["We chose Go for the gateway.", "Why did we choose Go for the gateway?"],
  ["We use tabs in makefiles.", "Why do we use tabs in makefiles?"],
  ["API keys must be rotated monthly.", "Why must API keys be rotated monthly?"],
  ["Don't rebase shared branches.", "Why must we not rebase shared branches?"],
  ["## Decision\n\nMove the wiki to the intranet.", "Why move the wiki to the intranet?"],
])("asks of %j", async (text, question) => {
  expect((await findQuestions(notes(text), NO_MODELS)).map((asked) => asked.text)).toEqual([question]);
});

test.each([
  "We will use Redis for sessions because it expires keys itself.",
  "We will use Redis for sessions. This keeps the database small.",
  "## Context\n\nSign-in is slow.\n\n## Decision\n\nWe will use Redis for sessions.",
  "We considered whether we use Redis for sessions.",
  "This decision is superseded. We will use Redis for sessions.",
  "Redis is a key-value store.",
])("does not ask of %j", async (text) => {
  expect(await findQuestions(notes(text), NO_MODELS)).toEqual([]);
});

test.each([
  ["Receipts are kept for 7 years because tax law demands it.", true],
  ["Tax law is strict, so we keep receipts for 7 years.", true],
  ["Receipts are kept for 2 years because storage is dear.", false],
  ["Contracts are kept for 7 years because tax law demands it.", false],
  ["We bought a safe because receipts are kept for 7 years.", false],
])("takes %j for an answer: %s", async (text, isAnswer) => {
  const questions = await findQuestions(notes("Receipts must be kept for 7 years.", text), NO_MODELS);
  expect(questions.find(({ note }) => note.id === "n0")?.answer?.quote).toBe(isAnswer ? text : undefined);
});
