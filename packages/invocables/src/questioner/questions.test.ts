import { expect, test } from "vitest";
import { NO_MODELS, notes, record } from "../testing/fields.ts";
import { findQuestions } from "./questions.ts";
import { whyQuestion } from "./wording.ts";

const PAGE = "Lunch is at noon.\n\nTea is at four.\n\n";

test("a main verb “cannot” is split around the subject", () => {
  expect(whyQuestion("Guests cannot borrow keys.", "")).toBe("Why can guests not borrow keys?");
});

test.each([
  ["We will use Redis for sessions.", "Why did we decide to use Redis for sessions?"],
  ["We chose Go for the gateway.", "Why did we choose Go for the gateway?"],
  ["We use tabs in makefiles.", "Why do we use tabs in makefiles?"],
  [record("Keys", "API keys must be rotated monthly."), "Why must API keys be rotated monthly?"],
  [record("Branches", "Don't rebase shared branches."), "Why must we not rebase shared branches?"],
  [`${PAGE}We decided to close the roof.\n\n${PAGE}`, "Why did we decide to close the roof?"],
  ["## Decision\n\nMove the wiki to the intranet.", "Why move the wiki to the intranet?"],
  [record("4. Badges", "Option 2 was chosen.", "Visitors wear badges."), "Badges: why was option 2 chosen?"],
  [
    record("Tills", "We will continue to take cash.", "There are four tills."),
    "Why did we decide to continue to take cash?",
  ],
  [record("Menus", "Menus are printed on site."), "Why are menus printed on site?"],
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
  // Rules, instructions, a program's behaviour and a tutorial's voice.
  "API keys must be rotated monthly.",
  "Never rebase shared branches.",
  "Use the blue door.",
  "Sessions expire after 12 hours.",
  `${PAGE}We will use Knex in our example.\n\n${PAGE}`,
  // The reason is in the sentence, beside it, behind its link or in the rest of its record.
  "We chose Go for its small binaries.",
  "We chose Go for portability.",
  "We decided to use Go to shrink the binaries.",
  "We chose Go: everybody here knows it.",
  "We chose Go after the outage.",
  "We chose Go. Everybody here knows the language.",
  "We chose [Go](go.md) for the gateway.",
  record("Gateway", "We will use Go.", "The gateway starts in a minute. Couriers wait for it. Most give up."),
  record("Badges", "Option 2 was chosen.", "Option 2 is cheaper."),
  record("Style", "We will use sentence case, as recommended by the house guide."),
  record("Seating", "We will use long tables.", "Long tables seat more guests but take a while to clear."),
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
  const questions = await findQuestions(notes("We decided to keep receipts for 7 years.", text), NO_MODELS);
  expect(questions.find(({ note }) => note.id === "n0")?.answer?.quote).toBe(isAnswer ? text : undefined);
});

test.each([
  ["We chose PostgreSQL because we need transactions.", true],
  ["The reason we use PostgreSQL for orders is its transactions.", true],
  ["PostgreSQL gives us transactions across orders.", true],
  ["We chose PostgreSQL for reports because it has window functions.", false],
  ["We chose MySQL because we know it.", false],
  ["Orders are slow because the index is missing.", false],
])("takes %j for the reason of a bare choice: %s", async (text, isAnswer) => {
  for (const decision of ["We use PostgreSQL for orders.", "We will continue to use PostgreSQL for orders."]) {
    const questions = await findQuestions(notes(decision, text), NO_MODELS);
    expect(questions.find(({ note }) => note.id === "n0")?.answer?.quote).toBe(isAnswer ? text : undefined);
  }
});
