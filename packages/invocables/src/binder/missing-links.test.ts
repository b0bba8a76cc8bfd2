import type { Body } from "@fieldwork/client";
import { expect, test } from "vitest";
import { notesOf } from "../notes/note.ts";
import { noteIndex } from "../notes/note-index.ts";
import { chunk, MemoryField } from "../testing/fields.ts";
import { binder } from "./binder.ts";
import { missingLinks } from "./missing-links.ts";

const PAGES = {
  "h/money/04-claims": { text: "# Expenses policy\n\nKeep each receipt.", permalink: "/spending/" },
  "h/profit-sharing": "# Profit sharing\n\nA tenth is paid out in May.",
  "h/design/reviews": "# Code review\n\nFigures are checked twice.",
  "h/boards/safety": "# Safety Board\n\nIt meets on Mondays.",
  "h/adr/0012-tape": "# 12. Tape\n\nArchives go on tape.",
  "h/holidays": "# Holidays\n\nBook them early.",
};
const CITING = "Trains are paid under our expenses policy.";

function found(text: string, more: Record<string, string | Body> = {}) {
  const pages = Object.entries({ ...PAGES, "h/travel": `# Travel\n\n${text}`, ...more });
  return missingLinks(notesOf(pages.map(([id, body]) => chunk(id, body))), noteIndex(1));
}

test("says which words should link where, and quotes both notes", () => {
  expect(found(`Go by train. ${CITING}`)).toMatchObject([
    {
      a: { id: "h/travel" },
      b: { id: "h/money/04-claims" },
      why: "Link “expenses policy” to “Expenses policy”: the sentence sends its reader to that page, and gives no way to get there.",
      quotes: [CITING, "Keep each receipt."],
    },
  ]);
});

test.each([
  ["Days away are in the holidays policy.", "holidays policy"],
  ["Tickets are archived as in ADR 12.", "ADR 12"],
  ["| What | Where |\n|---|---|\n| Trains | See the **expenses policy** |", "expenses policy"],
])("links in %j", (text, words) => {
  expect(found(text).map((link) => link.words)).toEqual([words]);
});

test("a name of one word from another folder needs a sign that it means that page", () => {
  const [text, page] = ["Trains are in the fares policy.", { "h/money/fares": "# Fares\n\nKeep each stub." }];
  expect(found(text, page)).toEqual([]);
  const precedent = { ...page, "h/buses": "# Buses\n\nRead about [fares](/money/fares)." };
  expect(found(text, precedent)[0]?.why).toMatch(/Another note links these words there\.$/);
});

test.each([
  "## Our expenses policy\n\nTrains are paid.",
  "Trains are paid.\n\n```\nour expenses policy\n```",
  "Trains are paid.\n\n    our expenses policy",
  "Run `open our expenses policy` first.",
  "Read [all about our expenses policy](https://example.com/x).",
  'Read <a href="x">our expenses policy</a>.',
  "Trains <!-- our expenses policy --> are paid.",
  "Trains are paid under our expenses\npolicy.",
  "We like holidays.",
  "Trips in May are paid from profit sharing.",
  "Tell the Safety Board first.",
  "Trips skip code review.",
  "Ask the profit sharing committee.",
  "It is a gift (like profit sharing).",
  "It is not profit sharing.",
  "See [pay](https://example.com/pay) for profit sharing.",
])("does not link in %j", (text) => {
  expect(found(text)).toEqual([]);
});

test.each([
  "[This](money/04-claims.md)",
  "[This](/money/claims/#trains)",
  "[This](/spending)",
  "[This][1]\n\n[1]: ../money/claims.html",
  '[This]({% page "/money/claims/" %})',
  "https://handbook.example.com/money/claims?x=1",
])("does not bind a pair that is linked by %j", (link) => {
  expect(found(`${CITING}\n\n${link}`)).toEqual([]);
});

test("does not bind a pair that is linked the other way, a retired note, or a name of two notes", () => {
  for (const more of [
    { "h/money/04-claims": "# Expenses policy\n\nSee https://example.com/travel/ too." },
    { "h/money/04-claims": { text: "# Expenses policy\n\nKeep each receipt.", status: "superseded" } },
    { "h/us/claims": "# Expenses policy\n\nKeep nothing." },
  ])
    expect(found(CITING, more)).toEqual([]);
});

test("a page gets one link, and none if its name is an everyday word", () => {
  const citing = (count: number) => Object.fromEntries(["a", "b", "c"].slice(0, count).map((id) => [id, CITING]));
  expect([found(CITING, citing(2)).length, found(CITING, citing(3)).length]).toEqual([1, 0]);
});

const fieldOf = (more: Record<string, string>): MemoryField =>
  new MemoryField(Object.entries({ ...PAGES, ...more }).map(([id, body]) => chunk(id, body)));

test("among pages the binder asks no model, and leaves notes that are only alike", async () => {
  const field = fieldOf({ a: CITING, b: "Backups go to cold storage.", c: "Backups come from cold storage." });
  field.hasModels = true;
  await binder(field.client);
  expect([field.written.length, field.requests.filter((request) => /^embed|^judge/.test(request))]).toEqual([1, []]);
});

test.each([true, false])("a completion model has the last word on a link: %s", async (related) => {
  const field = fieldOf({ a: CITING });
  field.script = () => ({ related });
  await binder(field.client);
  expect(field.written).toHaveLength(Number(related));
});
